package io.freshet.spark.execute;

import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;

/** Maintenance's threads inherit the job group of whichever statement opened Freshet, and would be cancelled with it. */
public final class JobProperties {
    private JobProperties() {}

    /** Does some work whose jobs have these local properties, and no others. */
    public static <T> T only(Map<String, String> properties, SparkContext spark, Supplier<T> work) {
        Properties inherited = spark.getLocalProperties();
        try {
            spark.setLocalProperties(new Properties());
            properties.forEach(spark::setLocalProperty);
            return work.get();
        } finally {
            spark.setLocalProperties(inherited);
        }
    }
}
