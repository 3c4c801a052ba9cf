package io.freshet.spark.pipeline;

import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.runtime.Quantities;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.streaming.Trigger;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline's trigger.
 *
 * @param intervalMillis the time between micro-batches; 0 for one step each, as soon as there is work
 * @param availableNow whether the query runs only for an AWAIT, and ends once it has caught up
 */
record Pace(long intervalMillis, boolean availableNow) {
    static final String SETTING = "spark.freshet.trigger";

    static Pace parse(@Nullable String text) {
        String value = text == null ? "" : text.replace("'", "").strip().toLowerCase(Locale.ROOT);
        if (value.isEmpty() || value.equals("available-now")) {
            return new Pace(0, !value.isEmpty());
        }
        Options options = new Options("Spark's settings", Map.of(SETTING, value));
        try {
            return new Pace(Quantities.millis(options, SETTING).orElseThrow(), false);
        } catch (FreshetException e) {
            throw options.invalid(SETTING, "available-now, or a duration such as 500ms or 10s");
        }
    }

    /** Whether each micro-batch is one step. Otherwise it takes and commits all that the sources hold at its start. */
    boolean stepwise() {
        return intervalMillis == 0 && !availableNow;
    }

    Trigger trigger() {
        return availableNow ? Trigger.AvailableNow() : Trigger.ProcessingTime(intervalMillis);
    }
}
