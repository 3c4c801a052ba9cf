package io.freshet.engine.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Values of every type to and from PostgreSQL's text. What {@link #format} writes, {@link #parse} reads back exactly. */
public final class TextForms {
    private static final int LONGEST_QUOTED = 200;

    private TextForms() {}

    /** The text of one value, or null for NULL. A TIMESTAMPTZ is shown in the given zone. */
    public static @Nullable String format(Type type, Column column, int row, ZoneId zone) {
        return column.isNull(row) ? null : formatValue(type, column, row, zone);
    }

    /** The text of a value that is not NULL. */
    public static String formatValue(Type type, Column column, int row, ZoneId zone) {
        return switch (type.kind()) {
            case BOOLEAN -> longAt(column, row) != 0 ? "t" : "f";
            case TINYINT, SMALLINT, INTEGER, BIGINT -> Long.toString(longAt(column, row));
            case REAL, DOUBLE -> FloatText.format(((DoubleColumn) column).get(row), type.kind() == Kind.REAL);
            case DECIMAL -> {
                Int128 value = new Int128();
                value.set(column, row);
                yield Decimals.toBigDecimal(value, type.scale()).toPlainString();
            }
            case VARCHAR, JSONB -> ((BytesColumn) column).string(row);
            case VARBINARY -> BinaryText.format((BytesColumn) column, row);
            case DATE -> DateTimeText.date(longAt(column, row));
            case TIME -> DateTimeText.time(longAt(column, row));
            case TIMESTAMP -> DateTimeText.timestamp(longAt(column, row), null);
            case TIMESTAMPTZ -> DateTimeText.timestamp(longAt(column, row), zone);
            case INTERVAL -> {
                WideColumn wide = (WideColumn) column;
                yield IntervalText.format(Interval.unpack(wide.high()[row], wide.low()[row]));
            }
            case ARRAY, MAP, STRUCT -> NestedText.format(type, column, row, zone);
        };
    }

    /**
     * Appends the value of a text. A TIMESTAMPTZ without an offset is in the given zone.
     *
     * @throws FreshetException if the text is no such value; nothing is appended then
     */
    public static void parse(Type type, String text, ZoneId zone, ColumnBuilder builder) {
        parse(new TextParser(true), type, text, zone, builder);
    }

    /** Appends the value of a text if it is one, and otherwise nothing. */
    public static boolean tryParse(Type type, String text, ZoneId zone, ColumnBuilder builder) {
        byte[] bytes = text.getBytes(UTF_8);
        return tryParse(new TextParser(true), type, bytes, 0, bytes.length, zone, builder);
    }

    /** As the other form, for a loop over UTF-8 text: only intervals, JSON and nested values allocate. */
    public static boolean tryParse(
            TextParser parser, Type type, byte[] bytes, int start, int end, ZoneId zone, ColumnBuilder builder) {
        return switch (type.kind()) {
            case VARCHAR -> {
                ((BytesColumn.Builder) builder).append(bytes, start, end - start);
                yield true;
            }
            case JSONB -> Jsonb.parse(bytes, start, end, (BytesColumn.Builder) builder);
            case VARBINARY -> BinaryText.parse(bytes, start, end, (BytesColumn.Builder) builder);
            case INTERVAL -> {
                Optional<Interval> parsed = IntervalText.parse(new String(bytes, start, end - start, UTF_8));
                parsed.ifPresent(interval -> ((WideColumn.Builder) builder)
                        .append(Interval.pack(interval.months(), interval.days()), interval.micros()));
                yield parsed.isPresent();
            }
            case ARRAY, MAP, STRUCT ->
                NestedText.parse(type, new String(bytes, start, end - start, UTF_8), zone, builder);
            default -> parser.parse(type, bytes, start, end, zone, builder);
        };
    }

    /** A column of this type with one row for each literal. */
    public static Column column(Type type, List<Expression.Literal> literals, ZoneId zone) {
        ColumnBuilder builder = ColumnBuilder.of(type, literals.size());
        TextParser parser = new TextParser(true);
        for (Expression.Literal literal : literals) {
            String text = literal.text();
            if (text == null) {
                builder.appendNull();
            } else {
                parse(parser, type, text, zone, builder);
            }
        }
        return builder.build();
    }

    /** Why a text was refused as a value of a type. */
    public static String refusal(Type type, String text, boolean outOfRange) {
        String quoted = '"' + Ascii.truncate(text, LONGEST_QUOTED, "...") + '"';
        return outOfRange
                ? "value " + quoted + " is out of range for " + type
                : "invalid input for " + type + ": " + quoted;
    }

    private static void parse(TextParser parser, Type type, String text, ZoneId zone, ColumnBuilder builder) {
        byte[] bytes = text.getBytes(UTF_8);
        if (!tryParse(parser, type, bytes, 0, bytes.length, zone, builder)) {
            throw new FreshetException(
                    parser.outOfRange() ? ErrorCode.OUT_OF_RANGE : ErrorCode.INVALID_VALUE,
                    refusal(type, text, parser.outOfRange()));
        }
    }

    private static long longAt(Column column, int row) {
        return ((LongColumn) column).get(row);
    }
}
