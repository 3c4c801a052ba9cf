package io.freshet.connectors.json;

import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.type.Type;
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

    private CommonForms() {}

    /** The value of a {@link Token#INTEGER}, if it is short. */
    static long integer(byte[] text, int start, int end) {
        if (end - start > SAFE_DIGITS) {
            return OTHER;
        }
        return text[start] == '-' ? -Words.number(text, start + 1, end) : Words.number(text, start, end);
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
}
