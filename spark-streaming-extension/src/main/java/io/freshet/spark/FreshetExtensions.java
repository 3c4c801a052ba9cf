package io.freshet.spark;

import io.freshet.spark.catalog.PinRelations;
import io.freshet.spark.catalog.ResolveNames;
import io.freshet.spark.sql.FreshetParser;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** The value for {@code spark.sql.extensions}. */
public final class FreshetExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
        extensions.injectParser(FreshetParser::around);
        extensions.injectResolutionRule(ResolveNames::new);
        extensions.injectPlanNormalizationRule(unused -> new PinRelations());
        return BoxedUnit.UNIT;
    }
}
