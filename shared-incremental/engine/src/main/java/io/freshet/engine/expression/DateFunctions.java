package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.BIGINT;
import static io.freshet.engine.type.Type.DATE;
import static io.freshet.engine.type.Type.DOUBLE;
import static io.freshet.engine.type.Type.TIME;
import static io.freshet.engine.type.Type.TIMESTAMP;
import static io.freshet.engine.type.Type.TIMESTAMPTZ;
import static io.freshet.engine.type.Type.VARCHAR;

import com.google.common.collect.ImmutableMap;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Zones;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The clock, time zones, and dates and times made from numbers. The clock stands still within a step. */
final class DateFunctions {
    private static final Pattern POSIX_OFFSET = Pattern.compile("(?i)(?:utc|gmt)?([+-])(0?\\d|1[0-5])(?::([0-5]\\d))?");
    private static final Pattern OTHER_OFFSET = Pattern.compile("(?i)(?:utc?|gmt)?[+-].*");

    /** An abbreviation is a fixed number of hours ahead of UTC, even where a zone with summer time has the same name. */
    private static final ImmutableMap<String, Integer> ABBREVIATIONS = ImmutableMap.<String, Integer>builder()
            .putAll(Map.of("EST", -5, "EDT", -4, "CST", -6, "CDT", -5, "MST", -7, "MDT", -6, "PST", -8, "PDT", -7))
            .putAll(Map.of("WET", 0, "BST", 1, "CET", 1, "MET", 1, "CEST", 2, "EET", 2, "EEST", 3, "JST", 9))
            .buildOrThrow();

    private static final int LARGEST_YEAR = 1_000_000;

    private DateFunctions() {}

    static List<Overload> functions() {
        Overload now = clock("now", TIMESTAMPTZ, (in, row) -> in.clockMicros());
        return List.of(
                now,
                now.named("current_timestamp"),
                clock("current_date", DATE, (in, row) -> Dates.dayOf(wallClock(in))),
                clock("localtimestamp", TIMESTAMP, (in, row) -> wallClock(in)),
                clock("localtime", TIME, (in, row) -> Dates.timeOf(wallClock(in))),
                timezone(TIMESTAMPTZ, TIMESTAMP),
                timezone(TIMESTAMP, TIMESTAMPTZ),
                Overload.fixed("to_timestamp", Kernels.longs(DateFunctions::fromEpoch), TIMESTAMPTZ, DOUBLE),
                Overload.fixed("make_date", Kernels.longs(DateFunctions::makeDate), DATE, BIGINT, BIGINT, BIGINT),
                Overload.fixed(
                        "make_time", Kernels.longs((in, row) -> makeTime(in, row, 0)), TIME, BIGINT, BIGINT, DOUBLE),
                makeInstant(List.of()),
                makeInstant(List.of(VARCHAR)),
                Overload.fixed(
                        "make_timestamp",
                        Kernels.longs(DateFunctions::makeTimestamp),
                        TIMESTAMP,
                        BIGINT,
                        BIGINT,
                        BIGINT,
                        BIGINT,
                        BIGINT,
                        DOUBLE));
    }

    /** A zone by name. As in PostgreSQL, a bare offset such as {@code +05} or {@code UTC+5} lies west of Greenwich. */
    static ZoneId zone(String name) {
        Integer hours = ABBREVIATIONS.get(name.toUpperCase(Locale.ROOT));
        if (hours != null) {
            return ZoneOffset.ofHours(hours);
        }
        Matcher offset = POSIX_OFFSET.matcher(name);
        if (offset.matches()) {
            int minutes = Integer.parseInt(offset.group(2)) * 60
                    + (offset.group(3) == null ? 0 : Integer.parseInt(offset.group(3)));
            return ZoneOffset.ofTotalSeconds(minutes * (offset.group(1).equals("+") ? -60 : 60));
        }
        return Zones.find(name)
                .filter(zone -> !OTHER_OFFSET.matcher(name).matches())
                .orElseThrow(() -> Failures.invalid("time zone \"%s\" is not recognized%s"
                        .formatted(name, Spelling.hint(name, ZoneId.getAvailableZoneIds()))));
    }

    /** The day of a date whose year is negative before the common era. */
    static long date(long year, long month, long day) {
        long astronomical = year < 0 ? year + 1 : year;
        if (year == 0
                || year < -LARGEST_YEAR
                || year > LARGEST_YEAR
                || month < 1
                || month > 12
                || day < 1
                || day > Dates.lengthOfMonth(astronomical, (int) month)) {
            throw new FreshetException(
                    ErrorCode.OUT_OF_RANGE, "date field value out of range: " + year + "-" + month + "-" + day);
        }
        return Failures.checked(Dates.epochDay(astronomical, (int) month, (int) day), DATE);
    }

    static long time(long hour, long minute, long micros) {
        if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || micros < 0 || micros >= Dates.MICROS_PER_MINUTE) {
            throw new FreshetException(ErrorCode.OUT_OF_RANGE, "time field value out of range");
        }
        return hour * Dates.MICROS_PER_HOUR + minute * Dates.MICROS_PER_MINUTE + micros;
    }

    private static Overload clock(String name, Type type, Kernels.ToLong reading) {
        return Overload.fixed(name, Kernels.longs(reading), type).rising().nonDeterministic();
    }

    private static long wallClock(Batch in) {
        return Zones.toLocal(in.clockMicros(), in.zone());
    }

    private static Overload timezone(Type from, Type to) {
        Overload.Typing typing = TextArgument.checking(0, DateFunctions::zone, Overload.takes(to, VARCHAR, from));
        return Overload.of(
                        "timezone",
                        operands -> from.equals(TIMESTAMP) && operands.types().contains(DATE)
                                ? null
                                : typing.resolve(operands),
                        site -> {
                            TextArgument<ZoneId> zones = new TextArgument<>(site, 0, DateFunctions::zone);
                            return Kernels.longs((in, row) -> Failures.checked(
                                    to.kind() == Kind.TIMESTAMP
                                            ? Zones.toLocal(in.longs(1)[row], zones.get(in, row))
                                            : Zones.toInstant(in.longs(1)[row], zones.get(in, row)),
                                    to));
                        })
                .rising();
    }

    private static long fromEpoch(Batch in, int row) {
        double seconds = in.doubles(0)[row];
        double whole = Math.floor(seconds);
        long micros = Math.multiplyExact(Failures.roundExact(whole), Dates.MICROS_PER_SECOND);
        return Failures.checked(Math.addExact(micros, Failures.roundExact((seconds - whole) * 1e6)), TIMESTAMPTZ);
    }

    private static long makeDate(Batch in, int row) {
        return date(in.longs(0)[row], in.longs(1)[row], in.longs(2)[row]);
    }

    private static long makeTime(Batch in, int row, int first) {
        return time(
                in.longs(first)[row], in.longs(first + 1)[row], Failures.roundExact(in.doubles(first + 2)[row] * 1e6));
    }

    /** As in the text of a timestamp, an offset given as the zone lies east of Greenwich. */
    private static Overload makeInstant(List<Type> zone) {
        Signature signature = new Signature(
                Stream.concat(Stream.of(BIGINT, BIGINT, BIGINT, BIGINT, BIGINT, DOUBLE), zone.stream())
                        .toList(),
                TIMESTAMPTZ);
        Function<String, ZoneId> parser = name -> name.startsWith("+") || name.startsWith("-")
                ? Zones.find(name).orElseThrow(() -> Failures.invalid("time zone \"" + name + "\" is not recognized"))
                : zone(name);
        return Overload.of("make_timestamptz", operands -> signature, site -> {
            TextArgument<ZoneId> zones = zone.isEmpty()
                    ? null
                    : new TextArgument<>(site, signature.parameters().size() - 1, parser);
            return Kernels.longs((in, row) -> Failures.checked(
                    Zones.toInstant(makeTimestamp(in, row), zones == null ? in.zone() : zones.get(in, row)),
                    TIMESTAMPTZ));
        });
    }

    private static long makeTimestamp(Batch in, int row) {
        return makeDate(in, row) * Dates.MICROS_PER_DAY + makeTime(in, row, 3);
    }
}
