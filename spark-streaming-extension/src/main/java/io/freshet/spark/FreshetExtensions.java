package io.freshet.spark;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.spark.catalog.PinRelations;
import io.freshet.spark.catalog.ResolveNames;
import io.freshet.spark.sql.FreshetParser;
import org.apache.spark.package$;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** The value for {@code spark.sql.extensions}. */
public final class FreshetExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
        checkVersion(package$.MODULE$.SPARK_VERSION());
        extensions.injectParser(FreshetParser::around);
        extensions.injectResolutionRule(ResolveNames::new);
        extensions.injectPlanNormalizationRule(unused -> new PinRelations());
        return BoxedUnit.UNIT;
    }

    /** Freshet uses internals that differ between Spark's minor versions. */
    static void checkVersion(String version) {
        if (!version.matches("(3\\.5|4\\.1)\\b.*")) {
            throw new FreshetException(ErrorCode.NOT_SUPPORTED, "Freshet runs on Spark 3.5 and 4.1, not on " + version);
        }
    }
}
