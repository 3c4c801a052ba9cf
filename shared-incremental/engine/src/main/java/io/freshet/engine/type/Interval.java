package io.freshet.engine.type;

/** PostgreSQL's interval. In a column, months and days share the high word, and the microseconds are the low one. */
public record Interval(int months, int days, long micros) {
    public static Interval unpack(long high, long low) {
        return new Interval(monthsOf(high), daysOf(high), low);
    }

    public static long pack(int months, int days) {
        return ((long) months << 32) | Integer.toUnsignedLong(days);
    }

    public static int monthsOf(long high) {
        return (int) (high >> 32);
    }

    public static int daysOf(long high) {
        return (int) high;
    }
}
