package io.freshet.engine.value;

import com.fasterxml.jackson.core.io.NumberInput;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Type;
import java.time.ZoneId;

/**
 * Parses scalars from a range of bytes, without allocating and without throwing. White space around a value is ignored.
 *
 * <p>Each method says whether the text was a value, and leaves that value in the parser until the next call. A parser
 * belongs to one thread.
 */
public final class TextParser {
    private static final int LARGEST_EXPONENT = 100_000_000;
    private static final int LONG_DIGITS = 19;

    private final Cursor in = new Cursor();
    private final DateTimeScanner dateTimes;
    private final Int128 wide = new Int128();
    private char[] characters = new char[32];
    private long value;
    private double floating;
    private boolean outOfRange;
    private boolean rounded;

    /** A parser that cuts times to microseconds, as JSON input does. */
    public TextParser() {
        this(false);
    }

    /** With {@code roundFraction}, a parser that rounds times to microseconds, as a cast does. */
    public TextParser(boolean roundFraction) {
        dateTimes = new DateTimeScanner(in, roundFraction);
    }

    /** The last integer, boolean, date, time or timestamp as its column holds it, or the low word of a decimal. */
    public long value() {
        return value;
    }

    /** The last decimal, unscaled. */
    public Int128 decimal() {
        return wide;
    }

    /** The last floating-point number. */
    public double floating() {
        return floating;
    }

    /** Whether the last text was refused for being a well-formed number that does not fit. */
    public boolean outOfRange() {
        return outOfRange;
    }

    /**
     * Parses a value of a boolean, numeric, date or time type, and appends it if it is one.
     *
     * @param zone the zone of a TIMESTAMPTZ whose text names none
     */
    public boolean parse(Type type, byte[] bytes, int start, int end, ZoneId zone, ColumnBuilder builder) {
        boolean parsed =
                switch (type.kind()) {
                    case BOOLEAN -> parseBoolean(bytes, start, end);
                    case TINYINT, SMALLINT, INTEGER, BIGINT -> parseInteger(bytes, start, end) && fits(type);
                    case REAL -> parseReal(bytes, start, end);
                    case DOUBLE -> parseDouble(bytes, start, end);
                    case DECIMAL -> parseDecimal(bytes, start, end, type.precision(), type.scale());
                    case DATE -> parseDate(bytes, start, end);
                    case TIME -> parseTime(bytes, start, end);
                    case TIMESTAMP -> parseTimestamp(bytes, start, end);
                    case TIMESTAMPTZ -> parseTimestamptz(bytes, start, end, zone);
                    default -> throw new IllegalArgumentException("Not a scalar of fixed width: " + type);
                };
        if (!parsed) {
            return false;
        }
        if (builder instanceof LongColumn.Builder longs) {
            longs.append(value);
        } else if (builder instanceof DoubleColumn.Builder doubles) {
            doubles.append(floating);
        } else {
            wide.appendTo(builder);
        }
        return true;
    }

    /** Whether the last integer fits an integer type. */
    public boolean fits(Type integerType) {
        outOfRange = !Integers.fits(value, Integers.bits(integerType));
        return !outOfRange;
    }

    /** An optional sign and digits, within 64 bits. */
    public boolean parseInteger(byte[] bytes, int start, int end) {
        open(bytes, start, end);
        boolean negative = in.takeMinus();
        if (!in.atDigit()) {
            return false;
        }
        long negated = 0;
        boolean overflow = false;
        while (in.atDigit()) {
            overflow |= negated < Long.MIN_VALUE / 10;
            negated = negated * 10 - in.takeDigit();
            overflow |= negated > 0;
        }
        value = negative ? negated : -negated;
        outOfRange = in.done() && (overflow || (!negative && negated == Long.MIN_VALUE));
        return in.done() && !outOfRange;
    }

    /** Any spelling of a whole number within 64 bits, such as {@code 3}, {@code 3.0} or {@code 3e2}. */
    public boolean parseWholeNumber(byte[] bytes, int start, int end) {
        if (parseInteger(bytes, start, end)) {
            return true;
        }
        if (!parseDecimal(bytes, start, end, LONG_DIGITS, 0) || rounded) {
            return false;
        }
        outOfRange = !wide.fitsLong();
        return !outOfRange;
    }

    /** Digits with an optional point and exponent, rounded to the scale, half away from zero. */
    public boolean parseDecimal(byte[] bytes, int start, int end, int precision, int scale) {
        open(bytes, start, end);
        boolean negative = in.takeMinus();
        int first = in.at;
        int whole = in.skipDigits();
        int digits = whole + (in.take('.') ? in.skipDigits() : 0);
        int last = in.at;
        long exponent = exponent();
        if (digits == 0 || !in.done()) {
            return false;
        }
        outOfRange = !accumulate(bytes, first, last, whole + exponent + scale) || !Decimals.fits(wide, precision);
        if (negative) {
            wide.negate();
        }
        value = wide.low();
        return !outOfRange;
    }

    /** A decimal number, {@code NaN}, or {@code Infinity} or {@code inf} with an optional sign. */
    public boolean parseDouble(byte[] bytes, int start, int end) {
        return parseFloating(bytes, start, end, false);
    }

    /** As {@link #parseDouble}, to the nearest float. */
    public boolean parseReal(byte[] bytes, int start, int end) {
        return parseFloating(bytes, start, end, true);
    }

    /** PostgreSQL's spellings: true, yes, on, 1, their opposites, and any start of one that is not ambiguous. */
    public boolean parseBoolean(byte[] bytes, int start, int end) {
        open(bytes, start, end);
        if (in.atDigit()) {
            value = in.takeDigit();
            return value <= 1 && in.done();
        }
        value = in.abbreviates("true", 1) || in.abbreviates("yes", 1) || in.abbreviates("on", 2) ? 1 : 0;
        return value == 1 || in.abbreviates("false", 1) || in.abbreviates("no", 1) || in.abbreviates("off", 2);
    }

    /** Year, month and day, in that order. A time after them is checked and ignored. */
    public boolean parseDate(byte[] bytes, int start, int end) {
        if (!parseTimestamp(bytes, start, end)) {
            return false;
        }
        value = Dates.dayOf(value);
        return true;
    }

    /** Hours and minutes, with optional seconds and fraction. An offset is checked and ignored. */
    public boolean parseTime(byte[] bytes, int start, int end) {
        open(bytes, start, end);
        return keep(dateTimes.timeOfDay());
    }

    /** A date and an optional time, as the wall clock shows it: an offset is checked and ignored. */
    public boolean parseTimestamp(byte[] bytes, int start, int end) {
        open(bytes, start, end);
        return keep(dateTimes.timestamp(null));
    }

    /** A date with an optional time and offset, as an instant. Without an offset the time is in the given zone. */
    public boolean parseTimestamptz(byte[] bytes, int start, int end, ZoneId zone) {
        open(bytes, start, end);
        return keep(dateTimes.timestamp(zone));
    }

    private void open(byte[] bytes, int start, int end) {
        in.open(bytes, start, end);
        outOfRange = false;
    }

    private boolean keep(long scanned) {
        value = scanned;
        return scanned != DateTimeScanner.BAD;
    }

    /** Takes an exponent if a whole one is there. One too large to matter is cut short. */
    private long exponent() {
        int start = in.at;
        if (!in.takeWord("e")) {
            return 0;
        }
        boolean negative = in.takeMinus();
        if (!in.atDigit()) {
            in.at = start;
        }
        long exponent = 0;
        while (in.atDigit()) {
            exponent = Math.min(LARGEST_EXPONENT, exponent * 10 + in.takeDigit());
        }
        return negative ? -exponent : exponent;
    }

    /** Takes the first {@code kept} digits of a number, padded with zeros, and rounds by the rest. */
    private boolean accumulate(byte[] bytes, int first, int last, long kept) {
        wide.set(0);
        rounded = false;
        boolean up = false;
        long chunk = 0;
        int chunkDigits = 0;
        int seen = 0;
        for (int at = first; at < last; at++) {
            if (bytes[at] == '.') {
                continue;
            }
            int digit = bytes[at] - '0';
            if (seen >= kept) {
                up |= seen == kept && digit >= 5;
                rounded |= digit != 0;
            } else if (chunkDigits < Type.MAX_SHORT_PRECISION) {
                chunk = chunk * 10 + digit;
                chunkDigits++;
            } else if (Decimals.shift(wide, chunkDigits) && wide.add(chunk)) {
                chunk = digit;
                chunkDigits = 1;
            } else {
                return false;
            }
            seen++;
        }
        return Decimals.shift(wide, chunkDigits)
                && wide.add(up ? chunk + 1 : chunk)
                && Decimals.shift(wide, (int) Math.max(0, kept - seen));
    }

    private boolean parseFloating(byte[] bytes, int start, int end, boolean single) {
        open(bytes, start, end);
        int first = in.at;
        boolean negative = in.takeMinus();
        int digits = in.skipDigits() + (in.take('.') ? in.skipDigits() : 0);
        if (digits == 0) {
            in.at = first;
            in.takeMinus();
            return parseSpecial(negative);
        }
        int last = in.at;
        exponent();
        if (!in.done()) {
            return false;
        }
        int length = in.end - first;
        if (characters.length < length) {
            characters = new char[length];
        }
        boolean zero = true;
        for (int i = 0; i < length; i++) {
            characters[i] = (char) bytes[first + i];
            zero &= characters[i] <= '0' || first + i >= last;
        }
        floating = single
                ? NumberInput.parseFloat(characters, 0, length, true)
                : NumberInput.parseDouble(characters, 0, length, true);
        outOfRange = Double.isInfinite(floating) || (floating == 0 && !zero);
        return !outOfRange;
    }

    private boolean parseSpecial(boolean negative) {
        if (in.abbreviates("nan", 3)) {
            floating = Double.NaN;
            return true;
        }
        floating = negative ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        return in.abbreviates("infinity", 8) || in.abbreviates("inf", 3);
    }
}
