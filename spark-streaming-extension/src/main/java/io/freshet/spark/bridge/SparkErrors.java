package io.freshet.spark.bridge;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.FreshetException;
import java.util.function.Supplier;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.AnalysisException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;
import scala.collection.immutable.Map$;

/** Gives Freshet's failures the one class that {@code spark-sql} and PySpark show without a stack trace. */
public final class SparkErrors {
    private static final Logger LOG = LoggerFactory.getLogger(SparkErrors.class);

    private SparkErrors() {}

    public static <T> T translating(Supplier<T> work) {
        try {
            return work.get();
        } catch (FreshetException e) {
            LOG.debug("A statement failed", e);
            throw of(requireNonNull(e.getMessage()));
        }
    }

    /** Throws the error with this message. */
    public static RuntimeException of(String message) {
        throw unchecked(new AnalysisException(
                message,
                Option.empty(),
                Option.empty(),
                Option.empty(),
                Option.empty(),
                Map$.MODULE$.empty(),
                new QueryContext[0]));
    }

    /** Throws any exception, as Scala does. */
    @SuppressWarnings("unchecked")
    public static <E extends Throwable> RuntimeException unchecked(Throwable failure) throws E {
        throw (E) failure;
    }
}
