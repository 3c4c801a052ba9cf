package io.freshet.spark.function;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.expression.CallSite;
import io.freshet.engine.expression.HostEvaluator;
import io.freshet.engine.expression.Kernel;

/** Gives the engine its kernels for the calls that Spark evaluates. */
public final class SparkEvaluator implements HostEvaluator {
    @Override
    public String host() {
        return SparkFunctions.HOST;
    }

    @Override
    public Kernel compile(String description, CallSite site) {
        CallText text = CallText.parse(description);
        CallPlan plan = CallPlans.find(description);
        if (!plan.result().equals(site.result())) {
            throw new FreshetException(
                    ErrorCode.CONFLICT,
                    "%s gave %s when the view was created, and now gives %s"
                            .formatted(text.sql(), site.result(), plan.result()));
        }
        return new SparkKernel(text, plan);
    }
}
