package io.freshet.spark.function;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import io.freshet.engine.expression.HostFunctions;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.spark.sql.SparkSession;

/** Has a Spark session type the calls of one statement. */
public final class SparkFunctions implements HostFunctions {
    static final String HOST = "Spark";
    private static final ImmutableList<String> SETTINGS = ImmutableList.of(
            "spark.sql.ansi.enabled",
            "spark.sql.session.timeZone",
            "spark.sql.timestampType",
            "spark.sql.mapKeyDedupPolicy",
            "spark.sql.decimalOperations.allowPrecisionLoss",
            "spark.sql.parser.escapedStringLiterals",
            "spark.sql.legacy.sizeOfNull",
            "spark.sql.legacy.timeParserPolicy");

    private final SparkSession spark;
    private final String statement = UUID.randomUUID().toString();

    public SparkFunctions(SparkSession spark) {
        this.spark = spark;
    }

    @Override
    public String host() {
        return HOST;
    }

    @Override
    public Resolved resolve(Request request) {
        Map<String, String> settings =
                new TreeMap<>(Maps.toMap(SETTINGS, name -> spark.conf().get(name)));
        CallText text = new CallText(request.sql(), request.columns(), settings, statement);
        CallPlan plan = CallPlan.compile(spark, request.name(), text);
        CallPlans.remember(text.description(), plan);
        return new Resolved(plan.result(), text.description());
    }
}
