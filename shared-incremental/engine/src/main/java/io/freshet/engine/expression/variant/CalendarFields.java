package io.freshet.engine.expression.variant;

import io.freshet.engine.expression.Batch;
import io.freshet.engine.expression.Failures;
import io.freshet.engine.expression.Kernels;
import io.freshet.engine.expression.Overload;
import io.freshet.engine.type.Kind;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Decimals;
import io.freshet.engine.value.Zones;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.IsoFields;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** Reads dates and times on the ISO calendar, which has a year 0. */
final class CalendarFields {
    private CalendarFields() {}

    static List<Overload> functions() {
        return List.of(
                ofDay("iso.year", Dates::year),
                ofDay("iso.quarter", day -> (Dates.month(day) + 2L) / 3),
                ofDay("iso.month", Dates::month),
                ofDay("iso.week", day -> LocalDate.ofEpochDay(day).get(IsoFields.WEEK_OF_WEEK_BASED_YEAR)),
                ofDay("iso.year_of_week", day -> LocalDate.ofEpochDay(day).get(IsoFields.WEEK_BASED_YEAR)),
                ofDay("iso.day", Dates::dayOfMonth),
                ofDay("iso.day_of_week", Dates::isoDayOfWeek),
                ofDay("iso.day_of_year", day -> day - Dates.epochDay(Dates.year(day), 1, 1) + 1),
                ofDay("iso.last_day", day -> Dates.firstDayOfMonth(Dates.monthIndex(day) + 1) - 1),
                ofClock("iso.hour", Dates.MICROS_PER_HOUR, 24),
                ofClock("iso.minute", Dates.MICROS_PER_MINUTE, 60),
                ofClock("iso.second", Dates.MICROS_PER_SECOND, 60),
                ofClock("iso.millisecond", 1000, 1000),
                Overload.variant("iso.same", site -> in -> in.column(0)),
                Overload.variant(
                        "iso.floor_divide",
                        site -> Kernels.longs((in, row) -> Math.floorDiv(in.longs(0)[row], in.longs(1)[row]))),
                Overload.variant(
                        "iso.checked",
                        site -> Kernels.longs((in, row) -> Failures.checked(in.longs(0)[row], in.result()))),
                Overload.variant("iso.round", site -> Kernels.longs(CalendarFields::round))
                        .rising(),
                Overload.variant("iso.to_local", site -> {
                            ZoneId zone = Moments.zone(site, 1);
                            return Kernels.longs((in, row) -> Zones.toLocal(in.longs(0)[row], zone));
                        })
                        .rising(),
                Overload.variant("iso.to_instant", site -> {
                            ZoneId zone = Moments.zone(site, 1);
                            return Kernels.longs((in, row) -> Moments.toInstant(in.longs(0)[row], zone, null));
                        })
                        .rising(),
                Overload.variant(
                        "iso.interval_micros",
                        site -> Kernels.longs((in, row) -> in.wide(0).low()[row])));
    }

    private static Overload ofDay(String name, LongUnaryOperator field) {
        return Overload.variant(
                name,
                site -> site.parameter(0).kind() == Kind.DATE
                        ? Kernels.longs((in, row) -> field.applyAsLong(in.longs(0)[row]))
                        : Kernels.longs((in, row) -> field.applyAsLong(Dates.dayOf(in.longs(0)[row]))));
    }

    private static Overload ofClock(String name, long micros, long count) {
        return Overload.variant(
                name, site -> Kernels.longs((in, row) -> Dates.timeOf(in.longs(0)[row]) / micros % count));
    }

    /** Keeps some digits of the second. A tie goes to the later time. */
    private static long round(Batch in, int row) {
        long unit = Decimals.powerOfTen(6 - (int) in.longs(1)[row]);
        long rounded = Math.floorDiv(in.longs(0)[row] + unit / 2, unit) * unit;
        return in.result().kind() == Kind.TIME ? Dates.timeOf(rounded) : rounded;
    }
}
