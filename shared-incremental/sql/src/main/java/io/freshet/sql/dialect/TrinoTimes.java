package io.freshet.sql.dialect;

import static io.freshet.sql.dialect.Parameter.CONSTANT;
import static io.freshet.sql.dialect.Parameter.DOUBLE;
import static io.freshet.sql.dialect.Parameter.INTERVAL;
import static io.freshet.sql.dialect.Parameter.MOMENT;
import static io.freshet.sql.dialect.Parameter.TEXT;
import static io.freshet.sql.dialect.Parameter.TIME;
import static io.freshet.sql.dialect.Parameter.WHOLE;
import static io.freshet.sql.dialect.TrinoConversions.local;
import static io.freshet.sql.dialect.TrinoConversions.zoneOf;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Trino's operators and functions of dates and times. An instant is read in its own zone, which in a table is UTC. */
final class TrinoTimes {
    private static final int MILLISECONDS = 3;
    private static final List<String> UNITS =
            List.of("millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year");
    private static final Map<String, String> FIELDS = Splitter.on(',')
            .withKeyValueSeparator('=')
            .split(
                    "year=year,quarter=quarter,month=month,week week_of_year=week,year_of_week yow=year_of_week,day day_of_month=day,"
                            + "day_of_week dow=day_of_week,day_of_year doy=day_of_year");

    private final TrinoConversions conversions;

    TrinoTimes(TrinoConversions conversions) {
        this.conversions = conversions;
    }

    void addTo(FunctionTable operators, FunctionTable table) {
        CommonForms.addShifts(operators, TrinoTimes::shift);
        operators.add("-", this::elapsed, MOMENT, MOMENT);
        operators.add("timezone", operands -> inZone(operands.get(1), operands.get(0)), CONSTANT, MOMENT);

        addFields(table);
        addStandardTexts(table);
        table.add("date", arguments -> conversions.cast(arguments.get(0), Type.DATE), MOMENT);
        table.add("date", arguments -> conversions.cast(arguments.get(0), Type.DATE), TEXT);
        table.add(
                "last_day_of_month",
                arguments -> Terms.call("iso.last_day", Type.DATE, local(arguments.get(0))),
                MOMENT);
        table.add("date_trunc", arguments -> step("iso.date_trunc", arguments), CONSTANT, MOMENT);
        table.add("date_add", this::add, CONSTANT, WHOLE, MOMENT);
        table.add("date_diff", this::difference, CONSTANT, MOMENT, MOMENT);
        table.add("at_timezone", arguments -> inZone(arguments.get(0), arguments.get(1)), MOMENT, CONSTANT);
        table.add(
                "with_timezone",
                arguments -> TrinoConversions.instant(
                        conversions.cast(arguments.get(0), Type.TIMESTAMP), zone(arguments.get(1))),
                MOMENT,
                CONSTANT);
        table.add("from_unixtime", arguments -> fromSeconds(arguments.get(0), conversions.sessionZone()), DOUBLE);
        table.add(
                "from_unixtime", arguments -> fromSeconds(arguments.get(0), zone(arguments.get(1))), DOUBLE, CONSTANT);
        table.add(
                "to_unixtime",
                arguments -> Terms.call(
                        "trino.to_unixtime", Type.DOUBLE, conversions.cast(arguments.get(0), Type.TIMESTAMPTZ)),
                MOMENT);
        table.add(
                "to_milliseconds",
                arguments -> Terms.plain(
                        "/",
                        Terms.call("iso.interval_micros", Type.BIGINT, CommonForms.signed("+", arguments.get(0))),
                        Terms.whole(1000)),
                INTERVAL);
        table.add("date_format", arguments -> format(arguments, TrinoPatterns::mysqlFormat), MOMENT, CONSTANT);
        table.add("format_datetime", arguments -> format(arguments, TrinoPatterns::letterFormat), MOMENT, CONSTANT);
        table.add(
                "date_parse",
                arguments ->
                        parse(arguments.get(0), requireNonNull(arguments.get(1).literal())),
                TEXT,
                CONSTANT);
    }

    private void addStandardTexts(FunctionTable table) {
        table.add("from_iso8601_date", arguments -> Terms.call("trino.from_iso8601", Type.DATE, arguments), TEXT);
        table.add(
                "from_iso8601_timestamp",
                arguments -> Terms.call("trino.from_iso8601", Type.TIMESTAMPTZ, arguments)
                        .with(Detail.STORED.withDigits(MILLISECONDS).withZone(null)),
                TEXT);
        table.add(
                "parse_datetime",
                arguments -> {
                    Term local = parse(
                            arguments.get(0),
                            TrinoPatterns.jodaAsMysql(
                                    requireNonNull(arguments.get(1).literal())));
                    return Terms.call("trino.existing_instant", Type.TIMESTAMPTZ, local)
                            .with(local.detail().withZone(conversions.sessionZone()));
                },
                TEXT,
                CONSTANT);
        table.add(
                "timezone_hour",
                arguments -> Terms.plain("/", offsetMinutes(arguments.get(0)), Terms.whole(60)),
                MOMENT);
        table.add(
                "timezone_minute",
                arguments -> Terms.plain("%", offsetMinutes(arguments.get(0)), Terms.whole(60)),
                MOMENT);
        table.add(
                "to_iso8601",
                arguments -> {
                    Term moment = arguments.get(0);
                    Term clock = Terms.plain(
                            "replace", conversions.cast(local(moment), Type.VARCHAR), Terms.text(" "), Terms.text("T"));
                    return moment.kind() == Kind.TIMESTAMPTZ
                            ? Terms.plain("||", clock, Terms.call("iso.offset", Type.VARCHAR, moment, zoneOf(moment)))
                            : clock;
                },
                MOMENT);
    }

    private Term offsetMinutes(Term moment) {
        Term instant = conversions.cast(moment, Type.TIMESTAMPTZ);
        Term micros = Terms.plain(
                "-", Terms.call("iso.same", Type.BIGINT, local(instant)), Terms.call("iso.same", Type.BIGINT, instant));
        return Terms.plain("/", micros, Terms.whole(Dates.MICROS_PER_MINUTE));
    }

    private static Term parse(Term text, String format) {
        return Terms.call("trino.date_parse", Type.TIMESTAMP, text, Terms.text(TrinoPatterns.parsingFormat(format)))
                .with(Detail.STORED.withDigits(MILLISECONDS));
    }

    private void addFields(FunctionTable table) {
        FunctionTable fields = new FunctionTable(conversions::cast);
        for (FunctionTable each : List.of(table, fields)) {
            FIELDS.forEach((names, field) -> each.add(
                    names, arguments -> Terms.call("iso." + field, Type.BIGINT, local(arguments.get(0))), MOMENT));
            for (String field : List.of("hour", "minute", "second", "millisecond")) {
                each.add(
                        field,
                        arguments -> Terms.call(
                                "iso." + field, Type.BIGINT, conversions.cast(arguments.get(0), Type.TIMESTAMP)),
                        MOMENT);
                each.add(field, FunctionTable.variant("iso." + field, Type.BIGINT), TIME);
            }
        }
        table.add(
                "extract",
                arguments -> fields.call(lowered(arguments.get(0)), arguments.subList(1, 2)),
                CONSTANT,
                Parameter.ANY);
    }

    private static Term shift(Term moment, Term interval) {
        if (moment.kind() == Kind.DATE) {
            return Terms.call("trino.shift_date", Type.DATE, moment, interval);
        }
        boolean months = interval.detail().span() == Detail.Span.MONTHS;
        Detail detail = months
                ? moment.detail()
                : moment.detail()
                        .withDigits(Math.max(MILLISECONDS, moment.detail().digits()));
        return Terms.call("trino.shift", moment.type(), moment, interval, months ? zoneOf(moment) : Terms.text("UTC"))
                .with(detail);
    }

    private Term elapsed(List<Term> operands) {
        List<Term> moments =
                conversions.unify("-", operands).stream().map(this::timestamp).toList();
        return Terms.call("trino.elapsed", Type.INTERVAL, moments).with(Detail.of(Detail.Span.TIME));
    }

    private Term inZone(Term moment, Term zone) {
        Term instant = conversions.cast(moment, Type.TIMESTAMPTZ);
        return instant.with(instant.detail().withZone(zone(zone)));
    }

    private Term add(List<Term> arguments) {
        Term moved = step("trino.date_add", arguments);
        int digits = moved.detail().digits();
        return moved.kind() == Kind.DATE || digits >= MILLISECONDS
                ? moved
                : TrinoConversions.rounded(moved.with(moved.detail().withDigits(MILLISECONDS)), digits);
    }

    /** A call of a unit, perhaps a count, and a moment, whose result has the moment's type. */
    private Term step(String function, List<Term> arguments) {
        Term moment = arguments.get(arguments.size() - 1);
        List<Term> all = new ArrayList<>(arguments);
        all.set(0, unit(arguments.get(0), moment));
        all.set(all.size() - 1, timestamp(moment));
        all.add(zoneOf(moment));
        return Terms.plainCast(Terms.call(function, timestamp(moment).type(), all), moment.type())
                .with(moment.detail());
    }

    /** Trino compares instants of more than three digits in UTC, whatever their zones. */
    private Term difference(List<Term> arguments) {
        List<Term> moments = conversions.unify("date_diff", arguments.subList(1, 3));
        Term zone = Detail.common(moments).digits() > MILLISECONDS ? Terms.text("UTC") : zoneOf(moments.get(0));
        return Terms.call(
                "trino.date_diff",
                Type.BIGINT,
                unit(arguments.get(0), moments.get(0)),
                timestamp(moments.get(0)),
                timestamp(moments.get(1)),
                zone);
    }

    private Term format(List<Term> arguments, UnaryOperator<String> translation) {
        return Terms.call(
                "iso.format",
                Type.VARCHAR,
                local(TrinoConversions.rounded(timestamp(arguments.get(0)), MILLISECONDS)),
                Terms.text(translation.apply(requireNonNull(arguments.get(1).literal()))));
    }

    private Term timestamp(Term moment) {
        return moment.kind() == Kind.DATE ? conversions.cast(moment, Type.TIMESTAMP) : moment;
    }

    private static Term fromSeconds(Term seconds, String zone) {
        return Terms.call("trino.from_unixtime", Type.TIMESTAMPTZ, seconds)
                .with(Detail.STORED.withDigits(MILLISECONDS).withZone(zone));
    }

    private static Term unit(Term written, Term moment) {
        String unit = lowered(written);
        if (UNITS.indexOf(unit) < (moment.kind() == Kind.DATE ? UNITS.indexOf("day") : 0)) {
            throw Terms.unsupported("the unit '" + unit + "' of a " + moment.type());
        }
        return Terms.text(unit);
    }

    private static String zone(Term written) {
        return TrinoConversions.zoneName(requireNonNull(written.literal()));
    }

    private static String lowered(Term constant) {
        return requireNonNull(constant.literal()).toLowerCase(Locale.ROOT);
    }
}
