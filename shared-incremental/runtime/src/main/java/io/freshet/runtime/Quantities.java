package io.freshet.runtime;

import com.google.common.base.Splitter;
import io.freshet.engine.Options;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Options whose values are a number and a unit. */
public final class Quantities {
    private static final Pattern QUANTITY = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9})?)\\s*([a-z]+)");
    private static final Map<String, Long> BYTES = Map.of(
            "kb", 1L << 10, "mb", 1L << 20, "gb", 1L << 30, "tb", 1L << 40, "kib", 1L << 10, "mib", 1L << 20, "gib",
            1L << 30, "tib", 1L << 40);
    private static final Map<String, Long> MILLISECONDS = Map.of(
                    "ms millisecond milliseconds",
                    1L,
                    "s sec second seconds",
                    1000L,
                    "m min minute minutes",
                    60_000L,
                    "h hour hours",
                    3_600_000L,
                    "d day days",
                    86_400_000L,
                    "w week weeks",
                    604_800_000L)
            .entrySet()
            .stream()
            .flatMap(
                    unit -> Splitter.on(' ').splitToStream(unit.getKey()).map(word -> Map.entry(word, unit.getValue())))
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

    private Quantities() {}

    public static Optional<Long> bytes(Options options, String name) {
        return read(options, name, BYTES, "a size such as 512MB");
    }

    public static Optional<Long> millis(Options options, String name) {
        return read(options, name, MILLISECONDS, "a duration such as 300ms or 10s");
    }

    private static Optional<Long> read(Options options, String name, Map<String, Long> units, String expected) {
        return options.get(name).map(text -> {
            Matcher parts = QUANTITY.matcher(text.toLowerCase(Locale.ROOT));
            Long unit = parts.matches() ? units.get(parts.group(2)) : null;
            long value = unit == null ? 0 : (long) (Double.parseDouble(parts.group(1)) * unit);
            if (value <= 0) {
                throw options.invalid(name, expected);
            }
            return value;
        });
    }
}
