package io.freshet.connectors.json;

import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Decimals;
import io.freshet.engine.value.Int128;
import io.freshet.engine.value.TextParser;

/**
 * Shortcuts for the spellings that nearly all producers use. Each gives what {@link TextParser} would, or
 * {@link #OTHER} for any text that it leaves to that parser.
 */
final class CommonForms {
    static final long OTHER = Long.MIN_VALUE;

    private static final int SAFE_DIGITS = 18;
    private static final int DATE_AND_TIME = "2000-01-01T00:00:00".length();
    private static final int OFFSET = "+00:00".length();
    private static final int MICRO_DIGITS = 6;

    private CommonForms() {}

    /** The value of a {@link Token#INTEGER}, if it is short. */
    static long integer(byte[] text, int start, int end) {
        if (end - start > SAFE_DIGITS) {
            return OTHER;
        }
        boolean negative = text[start] == '-';
        long value = 0;
        for (int at = negative ? start + 1 : start; at < end; at++) {
            value = value * 10 + (text[at] - '0');
        }
        return negative ? -value : value;
    }

    /** Appends a JSON number to a decimal column if it is short, has no exponent, needs no rounding, and fits. */
    static boolean appendDecimal(byte[] text, int start, int end, Type type, Int128 register, ColumnBuilder builder) {
        if (end - start > SAFE_DIGITS) {
            return false;
        }
        int first = text[start] == '-' ? start + 1 : start;
        int point = end;
        long digits = 0;
        for (int at = first; at < end; at++) {
            if (text[at] == '.') {
                point = at;
            } else if (text[at] > '9') {
                return false;
            } else {
                digits = digits * 10 + (text[at] - '0');
            }
        }
        int zeros = type.scale() - Math.max(0, end - point - 1);
        if (zeros < 0 || zeros > SAFE_DIGITS || point - first > type.precision() - type.scale()) {
            return false;
        }
        long value = first == start ? digits : -digits;
        long factor = Decimals.powerOfTen(zeros);
        register.set(Math.multiplyHigh(value, factor), value * factor);
        register.appendTo(builder);
        return true;
    }

    /** A date and time with seconds, an optional fraction, and {@code Z}, {@code +hh:mm} or no offset, in UTC. */
    static long timestamp(byte[] text, int start, int end) {
        if (end - start < DATE_AND_TIME
                || text[start + 4] != '-'
                || text[start + 7] != '-'
                || (text[start + 10] != 'T' && text[start + 10] != ' ')
                || text[start + 13] != ':'
                || text[start + 16] != ':') {
            return OTHER;
        }
        int century = twoDigits(text, start, 99);
        int yearOfCentury = twoDigits(text, start + 2, 99);
        int month = twoDigits(text, start + 5, 12);
        int day = twoDigits(text, start + 8, 31);
        int hour = twoDigits(text, start + 11, 23);
        int minute = twoDigits(text, start + 14, 59);
        int second = twoDigits(text, start + 17, 59);
        int year = century * 100 + yearOfCentury;
        if (((century - 1) | yearOfCentury | (month - 1) | (day - 1) | hour | minute | second) < 0
                || (day > 28 && day > Dates.lengthOfMonth(year, month))) {
            return OTHER;
        }
        long micros = Dates.epochDay(year, month, day) * Dates.MICROS_PER_DAY
                + (hour * 3600L + minute * 60L + second) * Dates.MICROS_PER_SECOND;
        return withFraction(micros, text, start + DATE_AND_TIME, end);
    }

    private static long withFraction(long micros, byte[] text, int start, int end) {
        if (start == end || text[start] != '.') {
            return withOffset(micros, text, start, end);
        }
        int at = start + 1;
        int digits = 0;
        long fraction = 0;
        for (; at < end && text[at] >= '0' && text[at] <= '9'; at++) {
            if (digits < MICRO_DIGITS) {
                fraction = fraction * 10 + (text[at] - '0');
                digits++;
            }
        }
        return digits == 0
                ? OTHER
                : withOffset(micros + fraction * Decimals.powerOfTen(MICRO_DIGITS - digits), text, at, end);
    }

    private static long withOffset(long micros, byte[] text, int start, int end) {
        if (start == end || (start + 1 == end && text[start] == 'Z')) {
            return micros;
        }
        if (end - start != OFFSET || (text[start] != '+' && text[start] != '-') || text[start + 3] != ':') {
            return OTHER;
        }
        int hours = twoDigits(text, start + 1, 23);
        int minutes = twoDigits(text, start + 4, 59);
        long offset = hours * Dates.MICROS_PER_HOUR + minutes * Dates.MICROS_PER_MINUTE;
        return (hours | minutes) < 0 ? OTHER : text[start] == '+' ? micros - offset : micros + offset;
    }

    /** A number from 0 to {@code most}, or -1. */
    private static int twoDigits(byte[] text, int at, int most) {
        int tens = text[at] - '0';
        int ones = text[at + 1] - '0';
        int value = tens * 10 + ones;
        return (tens | ones | (9 - ones) | (most - value)) < 0 ? -1 : value;
    }
}
