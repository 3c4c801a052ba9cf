package io.freshet.engine.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Reads ISO 8601 dates, times and timestamps. A part that is malformed or out of range gives {@link #BAD}. */
final class DateTimeScanner {
    static final long BAD = Long.MIN_VALUE;

    private final Cursor in;
    private final boolean roundFraction;

    DateTimeScanner(Cursor in, boolean roundFraction) {
        this.in = in;
        this.roundFraction = roundFraction;
    }

    /**
     * Reads a date with an optional time and zone.
     *
     * @param zone the zone of a text that names none; absent to get the wall-clock time whatever the text's zone
     */
    long timestamp(@Nullable ZoneId zone) {
        long day = date();
        if (day == BAD) {
            return BAD;
        }
        long time = 0;
        boolean marked = in.takeWord("t");
        int afterDate = in.at;
        in.skipSpaces();
        if (marked || (in.at > afterDate && in.atDigit())) {
            time = time();
        }
        if (time == BAD) {
            return BAD;
        }
        long local = day * Dates.MICROS_PER_DAY + time;
        long instant = inZone(local, zone == null ? ZoneOffset.UTC : zone);
        long result = zone == null ? local : instant;
        return instant != BAD && Dates.isTimestamp(result) ? result : BAD;
    }

    /** Reads a time with an optional zone, which is ignored. */
    long timeOfDay() {
        long time = time();
        return time == BAD || time >= Dates.MICROS_PER_DAY || inZone(time, ZoneOffset.UTC) == BAD ? BAD : time;
    }

    private long date() {
        boolean beforeChrist = takeTrailingEra();
        int year = in.takeNumber(4, 6);
        int month = in.take('-') ? in.takeNumber(1, 2) : -1;
        int dayOfMonth = in.take('-') ? in.takeNumber(1, 2) : -1;
        if (year < 1 || month < 1 || month > 12 || dayOfMonth < 1) {
            return BAD;
        }
        long astronomical = beforeChrist ? 1L - year : year;
        long day = Dates.epochDay(astronomical, month, dayOfMonth);
        return dayOfMonth <= Dates.lengthOfMonth(astronomical, month) && Dates.isDate(day) ? day : BAD;
    }

    private boolean takeTrailingEra() {
        int end = in.end;
        if (end - in.at > 3
                && (in.bytes[end - 1] | 0x20) == 'c'
                && (in.bytes[end - 2] | 0x20) == 'b'
                && in.bytes[end - 3] == ' ') {
            in.end -= 3;
            return true;
        }
        return false;
    }

    /** Up to 24:00:00. A leap second is the first second of the next minute. */
    private long time() {
        int hour = in.takeNumber(1, 2);
        int minute = in.take(':') ? in.takeNumber(1, 2) : -1;
        int second = 0;
        long fraction = 0;
        if (in.take(':')) {
            second = in.takeNumber(1, 2);
            if (in.take('.') || in.take(',')) {
                fraction = fraction();
            }
        }
        if ((hour | minute | second | fraction) < 0 || minute > 59 || second > 60) {
            return BAD;
        }
        long micros = (hour * 3600L + minute * 60L + second) * Dates.MICROS_PER_SECOND + fraction;
        return hour < 24 || micros == Dates.MICROS_PER_DAY ? micros : BAD;
    }

    private long fraction() {
        int start = in.at;
        long digits = in.takeNumber(1, 6);
        long micros = digits * Decimals.powerOfTen(6 - (in.at - start));
        if (in.atDigit() && in.takeDigit() >= 5 && roundFraction) {
            micros++;
        }
        in.skipDigits();
        return micros;
    }

    /** Reads the rest of the text as a zone, and gives the instant at which its clocks show this time. */
    private long inZone(long local, ZoneId assumed) {
        in.skipSpaces();
        if (in.done()) {
            return Zones.toInstant(local, assumed);
        }
        boolean west = in.take('-');
        if (west || in.take('+')) {
            long offset = offset();
            return offset == BAD ? BAD : west ? local + offset : local - offset;
        }
        if (in.abbreviates("z", 1) || in.abbreviates("utc", 3) || in.abbreviates("gmt", 3)) {
            return local;
        }
        String name = new String(in.bytes, in.at, in.end - in.at, US_ASCII);
        if (name.indexOf('/') < 0) {
            return BAD;
        }
        return Zones.find(name).map(zone -> Zones.toInstant(local, zone)).orElse(BAD);
    }

    private long offset() {
        int start = in.at;
        int hours = in.takeNumber(1, 2);
        int minutes = in.take(':') || (in.at - start == 2 && in.atDigit()) ? in.takeNumber(2, 2) : 0;
        int seconds = in.take(':') ? in.takeNumber(2, 2) : 0;
        if ((hours | minutes | seconds) < 0 || hours > 23 || minutes > 59 || seconds > 59 || !in.done()) {
            return BAD;
        }
        return (hours * 3600L + minutes * 60L + seconds) * Dates.MICROS_PER_SECOND;
    }
}
