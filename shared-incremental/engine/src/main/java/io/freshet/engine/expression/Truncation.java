package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.INTERVAL;
import static io.freshet.engine.type.Type.TIMESTAMP;
import static io.freshet.engine.type.Type.TIMESTAMPTZ;
import static io.freshet.engine.type.Type.VARCHAR;

import io.freshet.engine.Spelling;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.DateUnit;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Zones;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** {@code date_trunc} and {@code date_bin}, which give the start of the period that holds a time. */
final class Truncation {
    private Truncation() {}

    static List<Overload> functions() {
        Overload.Typing local = Overload.takes(TIMESTAMP, VARCHAR, TIMESTAMP);
        Overload.Typing zoned = TextArgument.checking(
                2, DateFunctions::zone, Overload.takes(TIMESTAMPTZ, VARCHAR, TIMESTAMPTZ, VARCHAR));
        Kernel bin = Kernels.longs(Truncation::bin);
        return List.of(
                // As in PostgreSQL, a date is truncated as a TIMESTAMPTZ.
                timestamps(operands -> operands.types().contains(Type.DATE) ? null : local.resolve(operands)),
                timestamps(Overload.takes(TIMESTAMPTZ, VARCHAR, TIMESTAMPTZ)),
                timestamps(zoned),
                Overload.of(
                        "date_trunc",
                        TextArgument.checking(0, Truncation::unit, Overload.takes(INTERVAL, VARCHAR, INTERVAL)),
                        Truncation::intervals),
                Overload.fixed("date_bin", bin, TIMESTAMP, INTERVAL, TIMESTAMP, TIMESTAMP),
                Overload.fixed("date_bin", bin, TIMESTAMPTZ, INTERVAL, TIMESTAMPTZ, TIMESTAMPTZ));
    }

    private static DateUnit unit(String name) {
        return DateUnit.find(name).orElseThrow(() -> {
            List<String> known = Arrays.stream(DateUnit.values())
                    .map(unit -> unit.name().toLowerCase(Locale.ROOT))
                    .toList();
            return Failures.invalid("unit \"%s\" is not recognized%s".formatted(name, Spelling.hint(name, known)));
        });
    }

    private static Overload timestamps(Overload.Typing typing) {
        return Overload.of("date_trunc", TextArgument.checking(0, Truncation::unit, typing), site -> {
                    TextArgument<DateUnit> units = new TextArgument<>(site, 0, Truncation::unit);
                    TextArgument<ZoneId> zones =
                            site.parameters().size() == 3 ? new TextArgument<>(site, 2, DateFunctions::zone) : null;
                    ZoneId own = site.result().equals(TIMESTAMPTZ) ? site.zone() : ZoneOffset.UTC;
                    return Kernels.longs((in, row) -> Failures.checked(
                            truncate(in.longs(1)[row], units.get(in, row), zones == null ? own : zones.get(in, row)),
                            in.result()));
                })
                .rising();
    }

    /** A unit shorter than a day keeps the offset, so that the two runs of a repeated hour stay apart. */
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
            long origin = unit.compareTo(DateUnit.CENTURY) >= 0 ? DateUnit.YEAR.months() : 0;
            day = Dates.firstDayOfMonth(month - Math.floorMod(month - origin, unit.months()));
        }
        return Zones.toInstant(Math.multiplyExact(day, Dates.MICROS_PER_DAY), zone);
    }

    private static Kernel intervals(CallSite site) {
        TextArgument<DateUnit> units = new TextArgument<>(site, 0, Truncation::unit);
        return Kernels.intervals((in, row, out) -> {
            DateUnit unit = units.get(in, row);
            int months = Interval.monthsOf(in.wide(1).high()[row]);
            long micros = in.wide(1).low()[row];
            if (unit == DateUnit.WEEK) {
                throw Failures.invalid("an INTERVAL cannot be truncated to weeks");
            }
            if (unit.months() > 0) {
                DateArithmetic.appendInterval(out, months - months % unit.months(), 0, 0);
            } else {
                out.append(in.wide(1).high()[row], unit == DateUnit.DAY ? 0 : micros - micros % unit.micros());
            }
        });
    }

    private static long bin(Batch in, int row) {
        long high = in.wide(0).high()[row];
        long stride = Math.addExact(
                Math.multiplyExact(Dates.MICROS_PER_DAY, Interval.daysOf(high)),
                in.wide(0).low()[row]);
        if (Interval.monthsOf(high) != 0 || stride <= 0) {
            throw Failures.invalid("the stride of date_bin must be positive, and hold no months or years");
        }
        long time = in.longs(1)[row];
        long excess = Math.floorMod(Math.subtractExact(time, in.longs(2)[row]), stride);
        return Failures.checked(Math.subtractExact(time, excess), in.result());
    }
}
