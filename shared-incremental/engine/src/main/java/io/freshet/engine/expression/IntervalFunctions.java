package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.DOUBLE;
import static io.freshet.engine.type.Type.INTEGER;
import static io.freshet.engine.type.Type.INTERVAL;
import static io.freshet.engine.type.Type.TIMESTAMP;
import static io.freshet.engine.type.Type.TIMESTAMPTZ;

import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Interval;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Zones;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes intervals from numbers and from pairs of timestamps, and carries their smaller fields into larger ones. */
final class IntervalFunctions {
    private static final int WHOLE_FIELDS = 6;

    private IntervalFunctions() {}

    static List<Overload> functions() {
        return List.of(
                Overload.fixed(
                        "age",
                        Kernels.intervals((in, row, out) -> age(in, row, ZoneOffset.UTC, out)),
                        INTERVAL,
                        TIMESTAMP,
                        TIMESTAMP),
                Overload.fixed(
                        "age",
                        Kernels.intervals((in, row, out) -> age(in, row, in.zone(), out)),
                        INTERVAL,
                        TIMESTAMPTZ,
                        TIMESTAMPTZ),
                Overload.of(
                        "make_interval",
                        IntervalFunctions::typeMake,
                        site -> Kernels.intervals(IntervalFunctions::make)),
                justify("justify_hours", true, false),
                justify("justify_days", false, true),
                justify("justify_interval", true, true));
    }

    /** Subtracts field by field. A borrowed month is as long as that of the earlier time. */
    private static void age(Batch in, int row, ZoneId zone, WideColumn.Builder out) {
        int sign = in.longs(0)[row] < in.longs(1)[row] ? -1 : 1;
        long later = Zones.toLocal(Math.max(in.longs(0)[row], in.longs(1)[row]), zone);
        long earlier = Zones.toLocal(Math.min(in.longs(0)[row], in.longs(1)[row]), zone);
        long firstDay = Dates.dayOf(earlier);
        long micros = Dates.timeOf(later) - Dates.timeOf(earlier);
        long days = Dates.dayOfMonth(Dates.dayOf(later)) - Dates.dayOfMonth(firstDay) + Dates.dayOf(micros);
        long months = Dates.monthIndex(Dates.dayOf(later)) - Dates.monthIndex(firstDay);
        if (days < 0) {
            days += Dates.lengthOfMonth(Dates.year(firstDay), Dates.month(firstDay));
            months--;
        }
        append(sign * months, sign * days, sign * Dates.timeOf(micros), out);
    }

    /** Years, months, weeks, days, hours, minutes and seconds, of which the last may be left out. */
    private static @Nullable Signature typeMake(Operands operands) {
        return operands.size() > WHOLE_FIELDS + 1
                ? null
                : new Signature(
                        IntStream.range(0, operands.size())
                                .mapToObj(index -> index < WHOLE_FIELDS ? INTEGER : DOUBLE)
                                .toList(),
                        INTERVAL);
    }

    private static void make(Batch in, int row, WideColumn.Builder out) {
        long[] fields = new long[WHOLE_FIELDS];
        Arrays.setAll(fields, index -> index < in.arity() ? in.longs(index)[row] : 0);
        long seconds = in.arity() > WHOLE_FIELDS ? Failures.roundExact(in.doubles(WHOLE_FIELDS)[row] * 1e6) : 0;
        append(
                12 * fields[0] + fields[1],
                7 * fields[2] + fields[3],
                Math.addExact(Math.multiplyExact(60 * fields[4] + fields[5], Dates.MICROS_PER_MINUTE), seconds),
                out);
    }

    /** The fields that take part end with one sign. */
    private static Overload justify(String name, boolean hours, boolean months) {
        return Overload.fixed(
                name,
                Kernels.intervals((in, row, out) -> {
                    Interval value =
                            Interval.unpack(in.wide(0).high()[row], in.wide(0).low()[row]);
                    long days = value.days() + (months ? (long) value.months() * Dates.DAYS_PER_MONTH : 0);
                    long micros = value.micros();
                    if (hours) {
                        days += Dates.dayOf(micros);
                        micros = Dates.timeOf(micros);
                        if (days < 0 && micros > 0) {
                            days++;
                            micros -= Dates.MICROS_PER_DAY;
                        }
                    }
                    append(
                            months ? days / Dates.DAYS_PER_MONTH : value.months(),
                            months ? days % Dates.DAYS_PER_MONTH : days,
                            micros,
                            out);
                }),
                INTERVAL,
                INTERVAL);
    }

    private static void append(long months, long days, long micros, WideColumn.Builder out) {
        out.append(Interval.pack(Math.toIntExact(months), Math.toIntExact(days)), micros);
    }
}
