package io.freshet.engine.expression.variant;

import io.freshet.engine.expression.Batch;
import io.freshet.engine.expression.Failures;
import io.freshet.engine.expression.Kernels;
import io.freshet.engine.expression.Overload;
import io.freshet.engine.expression.Trend;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.DateUnit;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Zones;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/**
 * Moves, truncates and subtracts timestamps. A zone is a constant last argument, and a TIMESTAMP counts as an instant in
 * UTC. Where a step lands on a repeated time, Spark keeps the offset that it started with, and Trino takes the earlier.
 */
final class CalendarSteps {
    private CalendarSteps() {}

    static List<Overload> functions() {
        return List.of(
                zoned("trino.shift", (in, row, zone) -> shift(in, row, zone, false))
                        .withTrend(Trend.ZONED_SHIFT),
                zoned("spark.shift", (in, row, zone) -> shift(in, row, zone, true))
                        .withTrend(Trend.ZONED_SHIFT),
                byUnit("trino.date_add", (in, row, unit, zone) -> add(in.longs(2)[row], in.longs(1)[row], unit, zone))
                        .rising(),
                byUnit(
                        "trino.date_diff",
                        (in, row, unit, zone) -> between(in.longs(1)[row], in.longs(2)[row], unit, zone)),
                byUnit("iso.date_trunc", (in, row, unit, zone) -> truncate(in.longs(1)[row], unit, zone))
                        .rising(),
                Overload.variant(
                                "iso.add_months",
                                site -> Kernels.longs((in, row) -> Failures.checked(
                                        Dates.plusMonths(in.longs(0)[row], in.longs(1)[row]), Type.DATE)))
                        .rising(),
                Overload.variant(
                        "trino.elapsed",
                        site -> Kernels.intervals((in, row, out) -> out.append(
                                0, 1000 * elapsedMillis(in.longs(0)[row], in.longs(1)[row], site.parameter(0))))),
                Overload.variant(
                        "trino.from_unixtime",
                        site -> Kernels.longs((in, row) -> Failures.checked(
                                Math.multiplyExact(Math.round(in.doubles(0)[row] * 1000), 1000), in.result()))),
                Overload.variant(
                        "trino.to_unixtime",
                        site -> Kernels.doubles((in, row) -> (double) Math.floorDiv(in.longs(0)[row], 1000) / 1e3
                                + Math.floorMod(in.longs(0)[row], 1000) / 1e6)),
                Overload.variant("trino.shift_date", site -> Kernels.longs(CalendarSteps::shiftDate))
                        .rising(),
                Overload.variant(
                        "iso.interval", site -> Kernels.intervals((in, row, out) -> out.append(0, in.longs(0)[row]))),
                Overload.variant(
                        "iso.interval_times",
                        site -> Kernels.intervals((in, row, out) -> {
                            long factor = in.longs(1)[row];
                            int months = Math.toIntExact(Math.multiplyExact(
                                    factor, Interval.monthsOf(in.wide(0).high()[row])));
                            out.append(
                                    Interval.pack(months, 0),
                                    Math.multiplyExact(factor, in.wide(0).low()[row]));
                        })));
    }

    private interface Zoned {
        long apply(Batch in, int row, ZoneId zone);
    }

    private interface ByUnit {
        long apply(Batch in, int row, DateUnit unit, ZoneId zone);
    }

    private static Overload zoned(String name, Zoned function) {
        return Overload.variant(name, site -> {
            ZoneId zone = Moments.zone(site, site.parameters().size() - 1);
            return Kernels.longs((in, row) -> function.apply(in, row, zone));
        });
    }

    private static Overload byUnit(String name, ByUnit function) {
        return Overload.variant(name, site -> {
            DateUnit unit = DateUnit.find(Moments.constant(site, 0)).orElseThrow();
            ZoneId zone = Moments.zone(site, site.parameters().size() - 1);
            return Kernels.longs((in, row) -> function.apply(in, row, unit, zone));
        });
    }

    /** These dialects' intervals hold months or microseconds. In Spark the whole days among the latter move the clock. */
    private static long shift(Batch in, int row, ZoneId zone, boolean spark) {
        long micros = in.wide(1).low()[row];
        long days = spark ? micros / Dates.MICROS_PER_DAY : 0;
        long moved = moveClock(in.longs(0)[row], Interval.monthsOf(in.wide(1).high()[row]), days, zone, spark);
        return Failures.checked(Math.addExact(moved, micros - days * Dates.MICROS_PER_DAY), Type.TIMESTAMP);
    }

    /** Between instants Trino rounds only the difference of the parts below a millisecond, with ties away from zero. */
    private static long elapsedMillis(long to, long from, Type type) {
        int rest = Math.floorMod(to, 1000) - Math.floorMod(from, 1000);
        boolean down = type.kind() == Kind.TIMESTAMPTZ ? rest <= -500 : rest < -500;
        return Math.floorDiv(to, 1000) - Math.floorDiv(from, 1000) + (rest >= 500 ? 1 : down ? -1 : 0);
    }

    private static long shiftDate(Batch in, int row) {
        long micros = in.wide(1).low()[row];
        if (micros % Dates.MICROS_PER_DAY != 0) {
            throw Failures.invalid("only whole days can be added to a date");
        }
        long day =
                Dates.plusMonths(in.longs(0)[row], Interval.monthsOf(in.wide(1).high()[row]));
        return Failures.checked(day + micros / Dates.MICROS_PER_DAY, Type.DATE);
    }

    private static long moveClock(long instant, long months, long days, ZoneId zone, boolean keepOffset) {
        if (months == 0 && days == 0 && keepOffset) {
            return instant;
        }
        long local = Zones.toLocal(instant, zone);
        long start = Dates.plusMonths(Dates.dayOf(local), Failures.checked(months, Type.INTEGER));
        long day = Failures.checked(Math.addExact(start, days), Type.DATE);
        return Moments.toInstant(
                day * Dates.MICROS_PER_DAY + Dates.timeOf(local),
                zone,
                keepOffset ? Moments.offset(instant, zone) : null);
    }

    private static long add(long instant, long count, DateUnit unit, ZoneId zone) {
        if (unit.compareTo(DateUnit.DAY) < 0) {
            return Failures.checked(Math.addExact(instant, Math.multiplyExact(count, unit.micros())), Type.TIMESTAMP);
        }
        long days = unit == DateUnit.DAY ? 1 : unit == DateUnit.WEEK ? 7 : 0;
        return moveClock(
                instant, Math.multiplyExact(count, unit.months()), Math.multiplyExact(count, days), zone, false);
    }

    /** The whole units from one time to another, each first cut to milliseconds. */
    private static long between(long from, long to, DateUnit unit, ZoneId zone) {
        long start = from - Math.floorMod(from, 1000);
        long end = to - Math.floorMod(to, 1000);
        if (unit.compareTo(DateUnit.DAY) < 0) {
            return Math.subtractExact(end, start) / unit.micros();
        }
        start = Zones.toLocal(start, zone);
        end = Zones.toLocal(end, zone);
        if (unit.months() == 0) {
            return Math.subtractExact(end, start) / Dates.MICROS_PER_DAY / (unit == DateUnit.WEEK ? 7 : 1);
        }
        long first = Math.min(start, end);
        long last = Math.max(start, end);
        long months = Dates.monthIndex(Dates.dayOf(last)) - Dates.monthIndex(Dates.dayOf(first));
        if (moveClock(first, months, 0, ZoneOffset.UTC, false) > last) {
            months--;
        }
        return (start <= end ? months : -months) / unit.months();
    }

    private static long truncate(long instant, DateUnit unit, ZoneId zone) {
        long local = Zones.toLocal(instant, zone);
        if (unit.compareTo(DateUnit.DAY) < 0) {
            return instant - Math.floorMod(local, unit.micros());
        }
        long day = Dates.dayOf(local);
        if (unit == DateUnit.WEEK) {
            day -= Dates.isoDayOfWeek(day) - 1;
        } else if (unit != DateUnit.DAY) {
            long month = Dates.monthIndex(day);
            day = Dates.firstDayOfMonth(month - Math.floorMod(month, unit.months()));
        }
        return Moments.toInstant(
                Math.multiplyExact(day, Dates.MICROS_PER_DAY),
                zone,
                unit == DateUnit.DAY ? Moments.offset(instant, zone) : null);
    }
}
