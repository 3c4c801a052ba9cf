package io.freshet.engine.expression.variant;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import io.freshet.engine.expression.Overload;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes and reads timestamps by a constant pattern, which is the second argument. */
final class DateTexts {
    /** What each letter after a percent sign reads, in MySQL's patterns. */
    private static final ImmutableMap<Character, String> PARTS = ImmutableMap.of(
            'Y', "(?<year>[-+]?\\d{1,4}+)",
            'm', "(?<month>\\d{1,2}+)",
            'd', "(?<day>\\d{1,2}+)",
            'H', "(?<hour>\\d{1,2}+)",
            'i', "(?<minute>\\d{1,2}+)",
            's', "(?<second>\\d{1,2}+)",
            'f', "(?<fraction>\\d{1,9}+)");

    private static final Locale ENGLISH_WITH_ISO_WEEKS = Locale.forLanguageTag("en-US-u-rg-gbzzzz");

    private DateTexts() {}

    static List<Overload> functions() {
        return List.of(
                Overload.variant("iso.format", site -> {
                    DateTimeFormatter format =
                            DateTimeFormatter.ofPattern(Moments.constant(site, 1), ENGLISH_WITH_ISO_WEEKS);
                    return Row.kernel(site, row -> format.format(Moments.local(row.whole(0))));
                }),
                Row.function(
                        "iso.offset",
                        row -> Moments.offset(row.whole(0), ZoneId.of(row.text(1)))
                                .getId()),
                Row.function(
                        "trino.existing_instant",
                        row -> Moments.existing(
                                Moments.local(row.whole(0)), row.in().zone())),
                Row.function("trino.from_iso8601", IsoTexts::read),
                Overload.variant("trino.date_parse", site -> {
                    String format = Moments.constant(site, 1);
                    Pattern pattern = pattern(format);
                    return Row.kernel(site, row -> parse(pattern.matcher(row.text(0)), format, row));
                }));
    }

    private static Pattern pattern(String format) {
        StringBuilder pattern = new StringBuilder();
        for (int at = 0; at < format.length(); at++) {
            pattern.append(
                    format.charAt(at) == '%'
                            ? PARTS.get(format.charAt(++at))
                            : Pattern.quote(format.substring(at, at + 1)));
        }
        return Pattern.compile(pattern.toString(), Pattern.CASE_INSENSITIVE);
    }

    private static LocalDateTime parse(Matcher parts, String format, Row row) {
        checkArgument(parts.matches(), "\"%s\" does not have the format %s", row.text(0), format);
        BiFunction<String, String, Integer> read =
                (letter, name) -> format.contains(letter) ? Integer.parseInt(parts.group(name)) : 0;
        int millis = format.contains("%f") ? Integer.parseInt((parts.group("fraction") + "00").substring(0, 3)) : 0;
        return LocalDateTime.of(
                format.contains("%Y") ? read.apply("%Y", "year") : 1970,
                format.contains("%m") ? read.apply("%m", "month") : 1,
                format.contains("%d") ? read.apply("%d", "day") : 1,
                read.apply("%H", "hour"),
                read.apply("%i", "minute"),
                read.apply("%s", "second"),
                millis * 1_000_000);
    }
}
