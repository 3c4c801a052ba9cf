package io.freshet.connectors.kafka;

import io.freshet.engine.Options;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a new source begins.
 *
 * @param millis the time to start from, which overrides {@code atEnd}
 */
record StartPoint(boolean atEnd, @Nullable Long millis) {
    private static final String MODE = "scan.startup.mode";
    private static final String MILLIS = "scan.startup.timestamp.millis";

    static final Set<String> OPTION_NAMES = Set.of(MODE, MILLIS);

    static StartPoint of(Options options) {
        return new StartPoint(
                options.choice(MODE, "earliest", "latest").orElse("earliest").equals("latest"),
                options.number(MILLIS, 0, Long.MAX_VALUE).orElse(null));
    }
}
