package io.freshet.engine.value;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's ISO text for dates, times and timestamps. */
final class DateTimeText {
    private DateTimeText() {}

    static String date(long day) {
        StringBuilder text = new StringBuilder();
        appendDate(text, day);
        return withEra(text, day);
    }

    static String time(long micros) {
        StringBuilder text = new StringBuilder();
        appendTime(text, micros);
        return text.toString();
    }

    /** With a zone, the instant as that zone's clocks show it, and its offset. */
    static String timestamp(long micros, @Nullable ZoneId zone) {
        long offset = zone == null ? 0 : Zones.offset(micros, zone);
        long day = Dates.dayOf(micros + offset);
        StringBuilder text = new StringBuilder(32);
        appendDate(text, day);
        appendTime(text.append(' '), Dates.timeOf(micros + offset));
        if (zone != null) {
            long seconds = Math.abs(offset) / Dates.MICROS_PER_SECOND;
            appendPadded(text.append(offset < 0 ? '-' : '+'), seconds / 3600, 2);
            if (seconds % 3600 != 0) {
                appendPadded(text.append(':'), seconds / 60 % 60, 2);
            }
            if (seconds % 60 != 0) {
                appendPadded(text.append(':'), seconds % 60, 2);
            }
        }
        return withEra(text, day);
    }

    /** Appends the magnitude of a time, whose hours may pass 24. */
    static void appendTime(StringBuilder text, long micros) {
        appendPadded(text, Math.abs(micros / Dates.MICROS_PER_HOUR), 2);
        appendPadded(text.append(':'), Math.abs(micros / Dates.MICROS_PER_MINUTE % 60), 2);
        appendPadded(text.append(':'), Math.abs(micros / Dates.MICROS_PER_SECOND % 60), 2);
        long fraction = Math.abs(micros % Dates.MICROS_PER_SECOND);
        if (fraction != 0) {
            int digits = 6;
            while (fraction % 10 == 0) {
                fraction /= 10;
                digits--;
            }
            appendPadded(text.append('.'), fraction, digits);
        }
    }

    private static void appendDate(StringBuilder text, long day) {
        long year = Dates.year(day);
        appendPadded(text, year > 0 ? year : 1 - year, 4);
        appendPadded(text.append('-'), Dates.month(day), 2);
        appendPadded(text.append('-'), Dates.dayOfMonth(day), 2);
    }

    private static String withEra(StringBuilder text, long day) {
        return text.append(Dates.year(day) > 0 ? "" : " BC").toString();
    }

    private static void appendPadded(StringBuilder text, long number, int width) {
        for (int digits = width - 1; digits > 0 && number < Decimals.powerOfTen(digits); digits--) {
            text.append('0');
        }
        text.append(number);
    }
}
