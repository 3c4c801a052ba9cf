package io.freshet.spark.function;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.freshet.engine.FreshetException;
import io.freshet.engine.expression.HostCalls;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.stage.Route;
import io.freshet.engine.stage.Stage;
import io.freshet.engine.stage.StageWork;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.spark.sql.SparkSession;

/** The planned calls that a step's stages make, on their way from the driver to the executors. */
public final class CallPlans implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Cache<String, CallPlan> KNOWN =
            CacheBuilder.newBuilder().maximumSize(10_000).build();

    private final Map<String, CallPlan> plans = new HashMap<>();
    private final transient Map<String, FreshetException> failures = new HashMap<>();

    private CallPlans() {}

    /** Plans the calls that are new to this driver, with the functions that a session has now. */
    public static CallPlans of(SparkSession spark, List<StageWork> stages) {
        CallPlans calls = new CallPlans();
        for (StageWork work : stages) {
            Stage stage = work.stage();
            if (!stage.source()) {
                calls.add(spark, stage.owner(), stage.head());
            }
            stage.routes().forEach(route -> calls.add(spark, route.owner(), route));
        }
        return calls;
    }

    private void add(SparkSession spark, String owner, Object part) {
        try {
            callsIn(part).forEach((description, name) -> plans.put(description, plan(spark, name, description)));
        } catch (FreshetException e) {
            failures.put(owner, e);
        }
    }

    /** The stages, with no route into a query whose calls cannot be planned. Each stage of such a query is reported as failed. */
    public List<StageWork> sift(List<StageWork> stages, BiConsumer<String, Throwable> failed) {
        List<StageWork> sifted = new ArrayList<>();
        for (StageWork work : stages) {
            Stage stage = work.stage();
            Optional.ofNullable(failures.get(stage.owner())).ifPresent(failure -> failed.accept(stage.id(), failure));
            List<Route> routes = stage.routes().stream()
                    .filter(route -> route.owner().equals(stage.owner()) || !failures.containsKey(route.owner()))
                    .toList();
            sifted.add(new StageWork(
                    new Stage(stage.id(), stage.owner(), stage.source(), stage.head(), stage.inputs(), routes),
                    work.first(),
                    work.forced(),
                    work.splits(),
                    work.command(),
                    work.versions()));
        }
        return sifted;
    }

    private static CallPlan plan(SparkSession spark, String name, String description) {
        return KNOWN.asMap()
                .computeIfAbsent(description, unused -> CallPlan.compile(spark, name, CallText.parse(description)));
    }

    /** By description, the names of the calls in a part of a stage. Serializing is the one way to visit all that it holds. */
    private static Map<String, String> callsIn(Object part) {
        Map<String, String> calls = new HashMap<>();
        try (ObjectOutputStream visitor = new ObjectOutputStream(OutputStream.nullOutputStream()) {
            {
                enableReplaceObject(true);
            }

            @Override
            protected Object replaceObject(Object value) {
                if (value instanceof Expression.Call call && HostCalls.isHosted(call.function())) {
                    Expression.Literal description = (Expression.Literal)
                            call.arguments().get(call.arguments().size() - 1);
                    calls.put(description.text(), call.function().replaceFirst("[^.]*\\.[^.]*\\.", ""));
                }
                return value;
            }
        }) {
            visitor.writeObject(part);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return calls;
    }

    /** Makes the plans known to the kernels of this process. */
    public void install() {
        KNOWN.putAll(plans);
    }

    static void remember(String description, CallPlan plan) {
        KNOWN.put(description, plan);
    }

    static CallPlan find(String description) {
        return requireNonNull(KNOWN.getIfPresent(description), "The driver plans each call before it runs");
    }
}
