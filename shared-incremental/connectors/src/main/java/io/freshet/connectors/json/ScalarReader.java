package io.freshet.connectors.json;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Decimals;
import io.freshet.engine.value.Int128;
import io.freshet.engine.value.Integers;
import io.freshet.engine.value.TextForms;
import io.freshet.engine.value.TextParser;
import java.math.RoundingMode;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** Reads the types that do not nest. A value may be quoted or bare, and only an interval allocates. */
final class ScalarReader implements ValueReader {
    private static final int EPOCH_SCALE = 18;
    /** Fewer digits in quotes are more likely a date such as 20250113 than a time before 1973. */
    private static final int SHORTEST_QUOTED_EPOCH = 9;

    private final Type type;
    private final Kind kind;
    private final int integerBits;
    private final EpochUnit unit;
    private final TextParser parser = new TextParser();
    private final CommonTimestamps timestamps = new CommonTimestamps();
    private final Unescaper unescaper = new Unescaper();
    private final Int128 register = new Int128();
    private boolean outOfRange;

    ScalarReader(Type type, EpochUnit unit) {
        this.type = type;
        this.kind = type.kind();
        this.integerBits = type.isInteger() ? Integers.bits(type) : 0;
        this.unit = unit;
    }

    @Override
    public @Nullable String read(byte token, byte[] bytes, int start, int end, ColumnBuilder builder) {
        if (token == Token.STRING && kind == Kind.VARCHAR) {
            ((BytesColumn.Builder) builder).append(bytes, start + 1, end - start - 2);
            return null;
        }
        return appendCommonForm(token, bytes, start, end, builder) ? null : convert(token, bytes, start, end, builder);
    }

    private boolean appendCommonForm(byte token, byte[] bytes, int start, int end, ColumnBuilder builder) {
        if (token == Token.INTEGER && integerBits > 0) {
            long value = CommonForms.integer(bytes, start, end);
            return appendIf(value != CommonForms.OTHER && Integers.fits(value, integerBits), value, builder);
        }
        if (token == Token.STRING && (kind == Kind.TIMESTAMPTZ || kind == Kind.TIMESTAMP)) {
            long micros = timestamps.parse(bytes, start + 1, end - 1);
            return appendIf(micros != CommonForms.OTHER, micros, builder);
        }
        return kind == Kind.DECIMAL
                && (token == Token.INTEGER || token == Token.NUMBER)
                && CommonForms.appendDecimal(bytes, start, end, type, register, builder);
    }

    private @Nullable String convert(byte token, byte[] bytes, int start, int end, ColumnBuilder builder) {
        if (token == Token.NULL) {
            builder.appendNull();
            return null;
        }
        outOfRange = false;
        boolean appended =
                switch (token) {
                    case Token.STRING -> append(true, bytes, start + 1, end - 1, builder);
                    case Token.ESCAPED_STRING ->
                        unescaper.unescape(bytes, start + 1, end - 1)
                                && append(true, unescaper.bytes(), 0, unescaper.length(), builder);
                    case Token.ARRAY, Token.OBJECT -> false;
                    default -> append(false, bytes, start, end, builder);
                };
        return appended ? null : ValueReader.refuse(type, token, bytes, start, end, outOfRange, builder);
    }

    private boolean append(boolean quoted, byte[] text, int start, int end, ColumnBuilder builder) {
        return switch (kind) {
            case TIMESTAMP, TIMESTAMPTZ ->
                (quoted && parser.parseTimestamptz(text, start, end, ZoneOffset.UTC))
                        ? appendIf(true, parser.value(), builder)
                        : appendEpoch(quoted, text, start, end, builder);
            case TINYINT, SMALLINT, INTEGER, BIGINT ->
                parsed(parser.parseWholeNumber(text, start, end))
                        && appendIf(parser.fits(type), parser.value(), builder);
            case DATE, TIME ->
                quoted
                        ? appendText(text, start, end, builder)
                        : parsed(parser.parseWholeNumber(text, start, end))
                                && appendIf(isDayOrTime(parser.value()), parser.value(), builder);
            case VARBINARY, INTERVAL -> quoted && appendText(text, start, end, builder);
            default -> appendText(text, start, end, builder);
        };
    }

    private boolean isDayOrTime(long value) {
        return kind == Kind.DATE ? Dates.isDate(value) : value >= 0 && value < Dates.MICROS_PER_DAY;
    }

    private boolean appendText(byte[] text, int start, int end, ColumnBuilder builder) {
        return parsed(TextForms.tryParse(parser, type, text, start, end, ZoneOffset.UTC, builder));
    }

    private boolean appendEpoch(boolean quoted, byte[] text, int start, int end, ColumnBuilder builder) {
        if (unit == EpochUnit.NONE || (quoted && unit == EpochUnit.GUESSED && end - start < SHORTEST_QUOTED_EPOCH)) {
            return false;
        }
        Int128 value = parser.decimal();
        int shift;
        if (parser.parseInteger(text, start, end)) {
            value.set(parser.value());
            shift = unit.exponent(parser.value());
        } else if (parsed(parser.parseDecimal(text, start, end, Type.MAX_PRECISION, EPOCH_SCALE))) {
            register.set(value.high(), value.low());
            Decimals.shift(register, -EPOCH_SCALE, RoundingMode.DOWN);
            shift = unit.exponent(register.fitsLong() ? register.low() : Long.MAX_VALUE) - EPOCH_SCALE;
        } else {
            return false;
        }
        boolean fits = Decimals.shift(value, shift, RoundingMode.FLOOR) && value.fitsLong();
        return appendIf(fits && Dates.isTimestamp(value.low()), value.low(), builder);
    }

    private boolean parsed(boolean success) {
        outOfRange = !success && parser.outOfRange();
        return success;
    }

    private boolean appendIf(boolean inRange, long value, ColumnBuilder builder) {
        if (inRange) {
            ((LongColumn.Builder) builder).append(value);
        }
        outOfRange = !inRange;
        return inRange;
    }
}
