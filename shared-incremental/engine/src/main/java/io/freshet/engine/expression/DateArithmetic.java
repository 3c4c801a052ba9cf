package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.BIGINT;
import static io.freshet.engine.type.Type.DATE;
import static io.freshet.engine.type.Type.DOUBLE;
import static io.freshet.engine.type.Type.INTEGER;
import static io.freshet.engine.type.Type.INTERVAL;
import static io.freshet.engine.type.Type.TIME;
import static io.freshet.engine.type.Type.TIMESTAMP;
import static io.freshet.engine.type.Type.TIMESTAMPTZ;

import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Zones;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;

/** The operators on dates, times and intervals. Months and days move the wall clock; smaller units move the instant. */
final class DateArithmetic {
    private static final double SECONDS_PER_DAY = 86_400;

    private DateArithmetic() {}

    static List<Overload> functions() {
        List<Overload> all = new ArrayList<>();
        for (Type type : List.of(TIMESTAMP, TIMESTAMPTZ, TIME)) {
            all.add(Overload.fixed("+", shift(0, 1), type, type, INTERVAL).rising());
            all.add(Overload.fixed("+", shift(1, 1), type, INTERVAL, type).rising());
            all.add(Overload.fixed("-", shift(0, -1), type, type, INTERVAL).rising());
            all.add(Overload.fixed("-", Kernels.intervals(DateArithmetic::between), INTERVAL, type, type));
        }
        Kernel plusDays =
                Kernels.longs((in, row) -> Failures.checked(Math.addExact(in.longs(0)[row], in.longs(1)[row]), DATE));
        Kernel minusDays = Kernels.longs(
                (in, row) -> Failures.checked(Math.subtractExact(in.longs(0)[row], in.longs(1)[row]), in.result()));
        all.addAll(List.of(
                Overload.fixed("+", plusDays, DATE, DATE, BIGINT).rising(),
                Overload.fixed("+", plusDays, DATE, BIGINT, DATE).rising(),
                Overload.fixed("-", minusDays, DATE, DATE, BIGINT).rising(),
                Overload.fixed("-", minusDays, INTEGER, DATE, DATE),
                Overload.fixed("+", atTime(0), TIMESTAMP, DATE, TIME).rising(),
                Overload.fixed("+", atTime(1), TIMESTAMP, TIME, DATE).rising(),
                Overload.fixed("+", sum(1), INTERVAL, INTERVAL, INTERVAL),
                Overload.fixed("-", sum(-1), INTERVAL, INTERVAL, INTERVAL),
                Overload.fixed("negate", Kernels.intervals(DateArithmetic::negate), INTERVAL, INTERVAL),
                Overload.fixed("*", scale(0, false), INTERVAL, INTERVAL, DOUBLE),
                Overload.fixed("*", scale(1, false), INTERVAL, DOUBLE, INTERVAL),
                Overload.fixed("/", scale(0, true), INTERVAL, INTERVAL, DOUBLE)));
        return all;
    }

    static void appendInterval(WideColumn.Builder out, long months, long days, long micros) {
        out.append(Interval.pack(Math.toIntExact(months), Math.toIntExact(days)), micros);
    }

    private static Kernel shift(int moment, int sign) {
        return Kernels.longs((in, row) -> {
            Type type = in.result();
            long value = in.longs(moment)[row];
            long high = in.wide(1 - moment).high()[row];
            long micros = in.wide(1 - moment).low()[row];
            if (type.kind() == Kind.TIME) {
                return Dates.timeOf(value + sign * Dates.timeOf(micros));
            }
            ZoneId zone = type.kind() == Kind.TIMESTAMPTZ ? in.zone() : ZoneOffset.UTC;
            value = moveWallClock(value, (long) sign * Interval.monthsOf(high), 0, zone);
            value = moveWallClock(value, 0, (long) sign * Interval.daysOf(high), zone);
            return Failures.checked(Math.addExact(value, Math.multiplyExact(micros, sign)), type);
        });
    }

    private static long moveWallClock(long instant, long months, long days, ZoneId zone) {
        if (months == 0 && days == 0) {
            return instant;
        }
        long local = Zones.toLocal(instant, zone);
        long day = (months == 0 ? Dates.dayOf(local) : Dates.plusMonths(Dates.dayOf(local), months)) + days;
        if (!Dates.isDate(day)) {
            throw new ArithmeticException("date overflow");
        }
        return Zones.toInstant(day * Dates.MICROS_PER_DAY + Dates.timeOf(local), zone);
    }

    private static void between(Batch in, int row, WideColumn.Builder out) {
        long micros = Math.subtractExact(in.longs(0)[row], in.longs(1)[row]);
        appendInterval(out, 0, micros / Dates.MICROS_PER_DAY, micros % Dates.MICROS_PER_DAY);
    }

    private static Kernel atTime(int date) {
        return Kernels.longs((in, row) -> Failures.checked(
                Math.multiplyExact(in.longs(date)[row], Dates.MICROS_PER_DAY) + in.longs(1 - date)[row], TIMESTAMP));
    }

    private static Kernel sum(long sign) {
        return Kernels.intervals((in, row, out) -> {
            long left = in.wide(0).high()[row];
            long right = in.wide(1).high()[row];
            appendInterval(
                    out,
                    Interval.monthsOf(left) + sign * Interval.monthsOf(right),
                    Interval.daysOf(left) + sign * Interval.daysOf(right),
                    Math.addExact(
                            in.wide(0).low()[row],
                            Math.multiplyExact(sign, in.wide(1).low()[row])));
        });
    }

    private static void negate(Batch in, int row, WideColumn.Builder out) {
        long high = in.wide(0).high()[row];
        appendInterval(
                out,
                -(long) Interval.monthsOf(high),
                -(long) Interval.daysOf(high),
                Math.negateExact(in.wide(0).low()[row]));
    }

    /** A fraction of a month spills into days, and a fraction of a day into time, but nothing is carried upwards. */
    private static Kernel scale(int interval, boolean divide) {
        return Kernels.intervals((in, row, out) -> {
            double factor = in.doubles(1 - interval)[row];
            if (divide && factor == 0) {
                throw Failures.divisionByZero();
            }
            long high = in.wide(interval).high()[row];
            double months = scaled(Interval.monthsOf(high), factor, divide);
            double days = scaled(Interval.daysOf(high), factor, divide);
            double micros = scaled((double) in.wide(interval).low()[row], factor, divide);
            double spilledDays = toSixPlaces(months % 1 * Dates.DAYS_PER_MONTH);
            double spilledSeconds = toSixPlaces((days % 1 + spilledDays % 1) * SECONDS_PER_DAY);
            appendInterval(
                    out,
                    (long) months,
                    Math.addExact((long) days, (long) spilledDays + (long) (spilledSeconds / SECONDS_PER_DAY)),
                    Failures.roundExact(micros + spilledSeconds % SECONDS_PER_DAY * 1e6));
        });
    }

    private static double scaled(double value, double factor, boolean divide) {
        return divide ? value / factor : value * factor;
    }

    private static double toSixPlaces(double value) {
        return Math.rint(value * 1e6) / 1e6;
    }
}
