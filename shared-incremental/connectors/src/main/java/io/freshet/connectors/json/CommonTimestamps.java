package io.freshet.connectors.json;

import static io.freshet.connectors.json.CommonForms.OTHER;

import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Decimals;

/**
 * The {@link CommonForms common form} of a timestamp: a date and time with seconds, an optional fraction, and {@code Z},
 * {@code +hh:mm} or no offset. Neighbouring messages mostly share their minute, so the last one is kept.
 */
final class CommonTimestamps {
    private static final int MINUTE = "2000-01-01T00:00".length();
    private static final int SECOND = "2000-01-01T00:00:00".length();
    private static final int OFFSET = "+00:00".length();
    private static final int MICRO_DIGITS = 6;

    // The two words of the last minute's text, and what they meant.
    private long firstWord;
    private long secondWord;
    private long minuteMicros = OTHER;

    /** Microseconds since 1970 in UTC, or {@link CommonForms#OTHER}. */
    long parse(byte[] text, int start, int end) {
        if (end - start < SECOND || text[start + MINUTE] != ':') {
            return OTHER;
        }
        long first = Words.read(text, start);
        long second = Words.read(text, start + Long.BYTES);
        if (((first ^ firstWord) | (second ^ secondWord)) != 0) {
            firstWord = first;
            secondWord = second;
            minuteMicros = minute(text, start);
        }
        int seconds = twoDigits(text, start + MINUTE + 1, 59);
        return minuteMicros == OTHER || seconds < 0
                ? OTHER
                : withFraction(minuteMicros + seconds * Dates.MICROS_PER_SECOND, text, start + SECOND, end);
    }

    private static long minute(byte[] text, int start) {
        if (text[start + 4] != '-'
                || text[start + 7] != '-'
                || (text[start + 10] != 'T' && text[start + 10] != ' ')
                || text[start + 13] != ':') {
            return OTHER;
        }
        int century = twoDigits(text, start, 99);
        int yearOfCentury = twoDigits(text, start + 2, 99);
        int month = twoDigits(text, start + 5, 12);
        int day = twoDigits(text, start + 8, 31);
        int hour = twoDigits(text, start + 11, 23);
        int minute = twoDigits(text, start + 14, 59);
        int year = century * 100 + yearOfCentury;
        if (((century - 1) | yearOfCentury | (month - 1) | (day - 1) | hour | minute) < 0
                || (day > 28 && day > Dates.lengthOfMonth(year, month))) {
            return OTHER;
        }
        return Dates.epochDay(year, month, day) * Dates.MICROS_PER_DAY
                + (hour * 60L + minute) * Dates.MICROS_PER_MINUTE;
    }

    private static long withFraction(long micros, byte[] text, int start, int end) {
        if (start == end || text[start] != '.') {
            return withOffset(micros, text, start, end);
        }
        int after = Words.findNonDigit(text, start + 1, end);
        int digits = Math.min(MICRO_DIGITS, after - start - 1);
        if (digits == 0) {
            return OTHER;
        }
        long fraction = Words.number(text, start + 1, start + 1 + digits);
        return withOffset(micros + fraction * Decimals.powerOfTen(MICRO_DIGITS - digits), text, after, end);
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
