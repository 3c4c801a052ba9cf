package io.freshet.connectors.mysql;

import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.google.common.base.Strings;
import com.google.common.math.IntMath;
import java.io.IOException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/**
 * Reads the log's dates and times into the text that a query gives. The log reader's own conversions lose negative times,
 * zero dates and days before 1582.
 */
final class Temporals {
    private static final int MICROS_BITS = 24;

    private Temporals() {}

    static String readDate(ByteArrayInputStream in) throws IOException {
        int packed = in.readInteger(3);
        return date(packed >> 9, packed >> 5 & 15, packed & 31);
    }

    static String readTime(ByteArrayInputStream in, int scale) throws IOException {
        long packed = readPacked(in, 3, scale);
        return (packed < 0 ? "-" : "") + clock(Math.abs(packed), 1023, scale);
    }

    static String readDatetime(ByteArrayInputStream in, int scale) throws IOException {
        long packed = readPacked(in, 5, scale);
        int day = (int) (packed >> (MICROS_BITS + 17));
        return date((day >> 5) / 13, (day >> 5) % 13, day & 31) + " " + clock(packed, 31, scale);
    }

    /** An instant in UTC. Second 0 stands for the zero date. */
    static String readTimestamp(ByteArrayInputStream in, int scale) throws IOException {
        long seconds = readBigEndian(in, 4);
        int micros = micros(readBigEndian(in, (scale + 1) / 2), scale);
        LocalDateTime at = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
        return (seconds == 0 && micros == 0
                        ? date(0, 0, 0)
                        : date(at.getYear(), at.getMonthValue(), at.getDayOfMonth()))
                + " " + time(at.getHour(), at.getMinute(), at.getSecond(), micros, scale);
    }

    static long readBigEndian(ByteArrayInputStream in, int bytes) throws IOException {
        long value = 0;
        for (int index = 0; index < bytes; index++) {
            value = value << 8 | in.read();
        }
        return value;
    }

    /** The whole part and the fraction are one signed number with its top bit flipped. This gives it with microseconds. */
    private static long readPacked(ByteArrayInputStream in, int wholeBytes, int scale) throws IOException {
        int fractionBits = 8 * ((scale + 1) / 2);
        long signed = readBigEndian(in, wholeBytes + fractionBits / 8) - (1L << (8 * wholeBytes + fractionBits - 1));
        long size = Math.abs(signed);
        return Long.signum(signed)
                * ((size >> fractionBits) << MICROS_BITS | micros(size & ((1L << fractionBits) - 1), scale));
    }

    private static int micros(long fraction, int scale) {
        return (int) fraction * IntMath.pow(100, 3 - (scale + 1) / 2);
    }

    private static String clock(long packed, int hourMask, int scale) {
        int clock = (int) (packed >> MICROS_BITS);
        return time(
                clock >> 12 & hourMask, clock >> 6 & 63, clock & 63, (int) (packed & ((1 << MICROS_BITS) - 1)), scale);
    }

    static String date(int year, int month, int day) {
        return digits(year, 4) + "-" + digits(month, 2) + "-" + digits(day, 2);
    }

    static String time(int hour, int minute, int second, int micros, int scale) {
        return digits(hour, 2) + ":" + digits(minute, 2) + ":" + digits(second, 2)
                + (scale == 0 ? "" : "." + digits(micros, 6).substring(0, scale));
    }

    private static String digits(int number, int width) {
        return Strings.padStart(Integer.toString(number), width, '0');
    }
}
