package io.freshet.engine.expression;

import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Decimals;
import io.freshet.engine.value.TextForms;
import java.util.List;

/** Reads wall-clock times by a {@link DatePattern}. Any separator stands for any other, and the whole text must match. */
final class DateReader {
    private static final int LONGEST_NUMBER = 9;
    private static final int FIRST_TWO_DIGIT_YEAR = 1970;

    private final String pattern;
    private final List<DatePattern.Piece> pieces;
    private byte[] bytes = new byte[0];
    private int at;
    private int end;

    DateReader(String pattern, List<DatePattern.Piece> pieces) {
        this.pattern = pattern;
        this.pieces = pieces;
    }

    long read(BytesColumn text, int row) {
        bytes = text.bytes();
        at = text.start(row);
        end = text.end(row);
        long year = -1;
        long month = 1;
        long day = 1;
        long hour = 0;
        long minute = 0;
        long micros = 0;
        long halfOfDay = 0;
        for (int index = 0; index < pieces.size() && at < end; index++) {
            DatePattern.Piece piece = pieces.get(index);
            DateToken token = piece.token();
            if (token == null) {
                skipFixed(piece.texts().get(0));
                continue;
            }
            skipSpaces();
            int start = at;
            long value = piece.texts().isEmpty() ? number(widthOf(token, index)) : name(piece.texts());
            if (value < 0) {
                throw mismatch(text, row);
            }
            switch (token) {
                case YYYY -> year = value;
                case YY ->
                    year = at - start > 2
                            ? value
                            : FIRST_TWO_DIGIT_YEAR + Math.floorMod(value - FIRST_TWO_DIGIT_YEAR, 100);
                case MONTH, MON, MM -> month = value;
                case DD -> day = value;
                case HH24 -> hour = value;
                case HH12, HH -> {
                    hour = value;
                    halfOfDay = Math.max(1, halfOfDay);
                }
                case AM, PM -> halfOfDay = value;
                case MI -> minute = value;
                case SS -> micros += value * Dates.MICROS_PER_SECOND;
                case MS, US -> micros += value * Decimals.powerOfTen(6 - (at - start));
                default -> {}
            }
        }
        skipSpaces();
        if (at < end || text.length(row) == 0 || (halfOfDay > 0 && (hour < 1 || hour > 12))) {
            throw mismatch(text, row);
        }
        hour = halfOfDay > 0 ? hour % 12 + 12 * (halfOfDay - 1) : hour;
        return DateFunctions.date(year, month, day) * Dates.MICROS_PER_DAY + DateFunctions.time(hour, minute, micros);
    }

    /** A number that runs into another, or is a fraction, ends at its width. */
    private int widthOf(DateToken token, int index) {
        boolean runsOn =
                index + 1 < pieces.size() && pieces.get(index + 1).texts().isEmpty();
        return runsOn || token == DateToken.MS || token == DateToken.US ? token.width() : LONGEST_NUMBER;
    }

    private long number(int width) {
        int start = at;
        long value = 0;
        while (at < end && at - start < width && bytes[at] >= '0' && bytes[at] <= '9') {
            value = value * 10 + bytes[at++] - '0';
        }
        return at == start ? -1 : value;
    }

    private long name(List<byte[]> names) {
        for (int index = 0; index < names.size(); index++) {
            if (take(names.get(index))) {
                return index + 1L;
            }
        }
        return -1;
    }

    private boolean take(byte[] word) {
        for (int index = 0; index < word.length; index++) {
            if (at + index == end || Character.toLowerCase(bytes[at + index]) != Character.toLowerCase(word[index])) {
                return false;
            }
        }
        at += word.length;
        return true;
    }

    private void skipFixed(byte[] text) {
        if (take(text)) {
            return;
        }
        int start = at;
        skipSpaces();
        if (take(text)) {
            return;
        }
        if (at == start && bytes[at] >= 0 && !Character.isLetterOrDigit(bytes[at])) {
            at++;
        }
    }

    private void skipSpaces() {
        while (at < end && bytes[at] == ' ') {
            at++;
        }
    }

    private FreshetException mismatch(BytesColumn text, int row) {
        return Failures.invalid(
                TextForms.refusal(Type.TIMESTAMP, text.string(row), false) + " does not match \"" + pattern + '"');
    }
}
