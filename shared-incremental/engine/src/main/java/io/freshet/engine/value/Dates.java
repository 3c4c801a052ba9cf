package io.freshet.engine.value;

/**
 * The proleptic Gregorian calendar on day and microsecond counts, without allocation.
 *
 * <p>Dates and timestamps run from the year 4713 BC to 294246. Years are astronomical: year 0 is 1 BC.
 */
public final class Dates {
    public static final long MICROS_PER_SECOND = 1_000_000;
    public static final long MICROS_PER_MINUTE = 60 * MICROS_PER_SECOND;
    public static final long MICROS_PER_HOUR = 60 * MICROS_PER_MINUTE;
    public static final long MICROS_PER_DAY = 24 * MICROS_PER_HOUR;
    /** What PostgreSQL takes a month to be when it compares or scales intervals. */
    public static final int DAYS_PER_MONTH = 30;

    private static final int DAYS_PER_ERA = 146_097;
    /** From 0000-03-01, where an era of 400 years starts, to 1970-01-01. */
    private static final int DAYS_TO_EPOCH = 719_468;

    private static final long FIRST_DAY = epochDay(-4712, 1, 1);
    private static final long LAST_DAY = epochDay(294_246, 12, 31);

    private Dates() {}

    public static boolean isDate(long day) {
        return day >= FIRST_DAY && day <= LAST_DAY;
    }

    public static boolean isTimestamp(long micros) {
        return micros >= FIRST_DAY * MICROS_PER_DAY && micros < (LAST_DAY + 1) * MICROS_PER_DAY;
    }

    public static long epochDay(long year, int month, int dayOfMonth) {
        long marchYear = month <= 2 ? year - 1 : year;
        long yearOfEra = Math.floorMod(marchYear, 400);
        int dayOfYear = (153 * (month > 2 ? month - 3 : month + 9) + 2) / 5 + dayOfMonth - 1;
        long dayOfEra = yearOfEra * 365 + yearOfEra / 4 - yearOfEra / 100 + dayOfYear;
        return Math.floorDiv(marchYear, 400) * DAYS_PER_ERA + dayOfEra - DAYS_TO_EPOCH;
    }

    /** The month that holds a day, counted from January of year 0. */
    public static long monthIndex(long day) {
        long dayOfEra = Math.floorMod(day + DAYS_TO_EPOCH, DAYS_PER_ERA);
        long yearOfEra = (dayOfEra - dayOfEra / 1460 + dayOfEra / 36_524 - dayOfEra / 146_096) / 365;
        long dayOfYear = dayOfEra - (365 * yearOfEra + yearOfEra / 4 - yearOfEra / 100);
        long marchYear = Math.floorDiv(day + DAYS_TO_EPOCH, DAYS_PER_ERA) * 400 + yearOfEra;
        return marchYear * 12 + (5 * dayOfYear + 2) / 153 + 2;
    }

    /** The first day of a month that is counted from January of year 0. */
    public static long firstDayOfMonth(long monthIndex) {
        return epochDay(Math.floorDiv(monthIndex, 12), Math.floorMod(monthIndex, 12) + 1, 1);
    }

    public static long year(long day) {
        return Math.floorDiv(monthIndex(day), 12);
    }

    public static int month(long day) {
        return Math.floorMod(monthIndex(day), 12) + 1;
    }

    public static int dayOfMonth(long day) {
        return (int) (day - firstDayOfMonth(monthIndex(day))) + 1;
    }

    /** From 1 for Monday to 7 for Sunday. */
    public static int isoDayOfWeek(long day) {
        return Math.floorMod(day + 3, 7) + 1;
    }

    public static int lengthOfMonth(long year, int month) {
        if (month == 2) {
            return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
        }
        return 30 + ((month + month / 8) & 1);
    }

    /** The same day of another month, or that month's last day. */
    public static long plusMonths(long day, long months) {
        long from = monthIndex(day);
        long sameDay = firstDayOfMonth(from + months) + day - firstDayOfMonth(from);
        return Math.min(sameDay, firstDayOfMonth(from + months + 1) - 1);
    }

    public static long dayOf(long micros) {
        return Math.floorDiv(micros, MICROS_PER_DAY);
    }

    public static long timeOf(long micros) {
        return Math.floorMod(micros, MICROS_PER_DAY);
    }
}
