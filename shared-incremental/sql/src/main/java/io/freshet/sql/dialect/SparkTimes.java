package io.freshet.sql.dialect;

import static io.freshet.sql.dialect.Parameter.ANY;
import static io.freshet.sql.dialect.Parameter.CONSTANT;
import static io.freshet.sql.dialect.Parameter.DATE;
import static io.freshet.sql.dialect.Parameter.MOMENT;
import static io.freshet.sql.dialect.Parameter.SMALL;
import static io.freshet.sql.dialect.Parameter.TEXT;
import static io.freshet.sql.dialect.Parameter.WHOLE;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Spark's operators and functions of dates and times, which read an instant in the session's zone. */
final class SparkTimes {
    private static final List<String> UNITS =
            List.of("millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year");
    private static final Map<String, String> FIELDS = Splitter.on(',')
            .withKeyValueSeparator('=')
            .split(
                    "year=year,quarter=quarter,month=month,weekofyear=week,day dayofmonth=day,dayofyear=day_of_year,hour=hour,minute=minute,second=second");
    /** The fields of EXTRACT that are integers, and the function of each. */
    private static final Map<String, String> PARTS = Splitter.on(',')
            .withKeyValueSeparator('=')
            .split(
                    "year=year,quarter=quarter,month=month,week=weekofyear,day=day,doy=dayofyear,dow=dayofweek,dayofweek=dayofweek,hour=hour,minute=minute");

    private final SparkConversions conversions;

    SparkTimes(SparkConversions conversions) {
        this.conversions = conversions;
    }

    void addTo(FunctionTable operators, FunctionTable table) {
        CommonForms.addShifts(operators, this::shift);
        for (String symbol : List.of("+", "-")) {
            operators.add(symbol, FunctionTable.plain(symbol), DATE, SMALL);
        }
        operators.add("-", this::elapsed, MOMENT, MOMENT);

        addFields(table);
        table.add("date to_date", arguments -> day(arguments.get(0)), MOMENT);
        table.add("date to_date", arguments -> day(arguments.get(0)), TEXT);
        table.add("last_day", arguments -> Terms.call("iso.last_day", Type.DATE, day(arguments.get(0))), MOMENT);
        table.add(
                "date_add dateadd",
                arguments -> Terms.plain("+", day(arguments.get(0)), arguments.get(1)),
                MOMENT,
                SMALL);
        table.add("date_sub", arguments -> Terms.plain("-", day(arguments.get(0)), arguments.get(1)), MOMENT, SMALL);
        table.add(
                "datediff date_diff",
                arguments -> Terms.plain("-", day(arguments.get(0)), day(arguments.get(1))),
                MOMENT,
                MOMENT);
        table.add(
                "add_months",
                arguments -> Terms.call("iso.add_months", Type.DATE, day(arguments.get(0)), arguments.get(1)),
                MOMENT,
                SMALL);
        table.add(
                "date_trunc",
                arguments -> Terms.call(
                        "iso.date_trunc",
                        Type.TIMESTAMPTZ,
                        unit(arguments.get(0), "millisecond"),
                        instant(arguments.get(1)),
                        conversions.zone()),
                CONSTANT,
                MOMENT);
        table.add(
                "trunc",
                arguments -> day(Terms.call(
                        "iso.date_trunc",
                        Type.TIMESTAMP,
                        unit(arguments.get(1), "week"),
                        local(day(arguments.get(0))),
                        Terms.text("UTC"))),
                MOMENT,
                CONSTANT);
        table.add(
                "unix_timestamp to_unix_timestamp",
                arguments -> Terms.plain("/", micros(arguments.get(0)), Terms.whole(Dates.MICROS_PER_SECOND)),
                MOMENT);
        Map.of("seconds", Dates.MICROS_PER_SECOND, "millis", 1000L, "micros", 1L)
                .forEach((unit, length) -> {
                    table.add(
                            "unix_" + unit,
                            arguments -> Terms.call(
                                    "iso.floor_divide", Type.BIGINT, instant(arguments.get(0)), Terms.whole(length)),
                            MOMENT);
                    table.add(
                            "timestamp_" + unit,
                            arguments -> Terms.call(
                                    "iso.checked",
                                    Type.TIMESTAMPTZ,
                                    Terms.plain("*", arguments.get(0), Terms.whole(length))),
                            WHOLE);
                });
        table.add(
                "from_unixtime",
                arguments ->
                        format(List.of(table.call("timestamp_seconds", arguments), Terms.text("yyyy-MM-dd HH:mm:ss"))),
                WHOLE);
        table.add(
                "from_unixtime",
                arguments ->
                        format(List.of(table.call("timestamp_seconds", arguments.subList(0, 1)), arguments.get(1))),
                WHOLE,
                CONSTANT);
        table.add("date_format", this::format, MOMENT, CONSTANT);
    }

    private void addFields(FunctionTable table) {
        FIELDS.forEach((names, field) -> table.add(
                names, arguments -> Terms.call("iso." + field, Type.INTEGER, local(arguments.get(0))), MOMENT));
        Term one = Terms.literal("1", Type.INTEGER);
        table.add("weekday", arguments -> Terms.plain("-", weekday(arguments.get(0)), one), MOMENT);
        table.add(
                "dayofweek",
                arguments -> Terms.plain(
                        "+", Terms.plain("%", weekday(arguments.get(0)), Terms.literal("7", Type.INTEGER)), one),
                MOMENT);
        table.add(
                "extract date_part",
                arguments -> {
                    String function = PARTS.get(lowered(arguments.get(0)));
                    if (function == null) {
                        throw Terms.unsupported("extracting " + lowered(arguments.get(0)));
                    }
                    return table.call(function, arguments.subList(1, 2));
                },
                CONSTANT,
                ANY);
    }

    /** A date stays one if the interval counts months or whole days. */
    private Term shift(Term moment, Term interval) {
        if (moment.kind() == Kind.DATE && interval.detail().span() != Detail.Span.TIME) {
            return Terms.call("trino.shift_date", Type.DATE, moment, interval);
        }
        return moment.kind() == Kind.TIMESTAMP
                ? Terms.call("spark.shift", Type.TIMESTAMP, moment, interval, Terms.text("UTC"))
                : Terms.call("spark.shift", Type.TIMESTAMPTZ, instant(moment), interval, conversions.zone());
    }

    /** The difference between what the clocks show. */
    private Term elapsed(List<Term> operands) {
        List<Term> moments = conversions.unify("-", operands);
        List<Term> clocks = moments.stream()
                .map(moment -> Terms.call("iso.same", Type.BIGINT, local(moment)))
                .toList();
        return Terms.call("iso.interval", Type.INTERVAL, Terms.plain("-", clocks))
                .with(Detail.of(moments.get(0).kind() == Kind.DATE ? Detail.Span.DAYS : Detail.Span.TIME));
    }

    private Term format(List<Term> arguments) {
        String format = requireNonNull(arguments.get(1).literal());
        if (format.matches("(?s).*[Y\\[\\]{}#].*")) {
            throw Terms.unsupported("the date format '" + format + "'");
        }
        return Terms.call(
                "iso.format",
                Type.VARCHAR,
                local(instant(arguments.get(0))),
                Terms.text(TrinoPatterns.letterFormat(format)));
    }

    private Term weekday(Term moment) {
        return Terms.call("iso.day_of_week", Type.INTEGER, day(moment));
    }

    private Term micros(Term moment) {
        return Terms.call("iso.same", Type.BIGINT, moment.kind() == Kind.TIMESTAMP ? moment : instant(moment));
    }

    private Term day(Term moment) {
        return conversions.cast(moment, Type.DATE);
    }

    private Term local(Term moment) {
        return conversions.cast(moment, Type.TIMESTAMP);
    }

    private Term instant(Term moment) {
        return conversions.cast(moment, Type.TIMESTAMPTZ);
    }

    private static Term unit(Term written, String shortest) {
        String unit = lowered(written);
        if (UNITS.indexOf(unit) < UNITS.indexOf(shortest)) {
            throw Terms.unsupported("the unit '" + unit + "'");
        }
        return Terms.text(unit);
    }

    private static String lowered(Term constant) {
        return requireNonNull(constant.literal()).toLowerCase(Locale.ROOT);
    }
}
