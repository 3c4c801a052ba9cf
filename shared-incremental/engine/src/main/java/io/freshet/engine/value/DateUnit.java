package io.freshet.engine.value;

import com.google.common.collect.ImmutableSet;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The units of intervals and of truncation, shortest first. Each is a number of microseconds or of months. */
public enum DateUnit {
    MICROSECOND(1, 0, "microsecond microseconds us usec usecs"),
    MILLISECOND(1000, 0, "millisecond milliseconds ms msec msecs"),
    SECOND(Dates.MICROS_PER_SECOND, 0, "second seconds s sec secs"),
    MINUTE(Dates.MICROS_PER_MINUTE, 0, "minute minutes m min mins"),
    HOUR(Dates.MICROS_PER_HOUR, 0, "hour hours h hr hrs"),
    DAY(Dates.MICROS_PER_DAY, 0, "day days d"),
    WEEK(7 * Dates.MICROS_PER_DAY, 0, "week weeks w"),
    MONTH(0, 1, "month months mon mons"),
    QUARTER(0, 3, "quarter quarters qtr"),
    YEAR(0, 12, "year years y yr yrs"),
    DECADE(0, 120, "decade decades dec decs"),
    CENTURY(0, 1200, "century centuries c cent"),
    MILLENNIUM(0, 12_000, "millennium millennia millenniums mil mils");

    private final long micros;
    private final int months;
    private final ImmutableSet<String> spellings;

    DateUnit(long micros, int months, String spellings) {
        this.micros = micros;
        this.months = months;
        this.spellings = ImmutableSet.copyOf(spellings.split(" ", -1));
    }

    /** The unit with this spelling, in any case. */
    public static Optional<DateUnit> find(String name) {
        String spelling = name.toLowerCase(Locale.ROOT);
        return Arrays.stream(values())
                .filter(unit -> unit.spellings.contains(spelling))
                .findFirst();
    }

    /** The length of a unit up to a week; 0 for longer ones. */
    public long micros() {
        return micros;
    }

    /** The length of a unit of a month or more; 0 for shorter ones. */
    public int months() {
        return months;
    }
}
