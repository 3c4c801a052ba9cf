package io.freshet.engine.value;

import com.google.common.math.LongMath;
import io.freshet.engine.type.Interval;
import java.time.ZoneId;

/** Adds intervals to timestamps as PostgreSQL does: months, then days, then time. */
public final class IntervalShift {
    private static final long MOST_MONTHS = 12 * 400_000;

    private IntervalShift() {}

    /**
     * A timestamp moved by an interval; the least or greatest long if it leaves the range of timestamps.
     *
     * @param sign 1 to add, and -1 to subtract
     * @param zone whose calendar counts the months and days; UTC for a timestamp without a zone
     */
    public static long shift(long micros, Interval interval, int sign, ZoneId zone) {
        long result = micros;
        if (interval.months() != 0) {
            long local = Zones.toLocal(result, zone);
            long months = Math.max(-MOST_MONTHS, Math.min(MOST_MONTHS, (long) sign * interval.months()));
            result = instant(Dates.plusMonths(Dates.dayOf(local), months), Dates.timeOf(local), zone);
        }
        if (interval.days() != 0 && Dates.isTimestamp(result)) {
            long local = Zones.toLocal(result, zone);
            result = instant(Dates.dayOf(local) + (long) sign * interval.days(), Dates.timeOf(local), zone);
        }
        if (Dates.isTimestamp(result)) {
            result = LongMath.saturatedAdd(result, LongMath.saturatedMultiply(interval.micros(), sign));
        }
        return limited(result);
    }

    /** An interval's length in microseconds, with 30 days to the month. It saturates. */
    public static long length(Interval interval) {
        long days = (long) interval.months() * Dates.DAYS_PER_MONTH + interval.days();
        return LongMath.saturatedAdd(LongMath.saturatedMultiply(days, Dates.MICROS_PER_DAY), interval.micros());
    }

    private static long instant(long day, long time, ZoneId zone) {
        long local = LongMath.saturatedAdd(LongMath.saturatedMultiply(day, Dates.MICROS_PER_DAY), time);
        return Dates.isTimestamp(local) ? Zones.toInstant(local, zone) : limited(local);
    }

    private static long limited(long micros) {
        if (Dates.isTimestamp(micros)) {
            return micros;
        }
        return micros < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
}
