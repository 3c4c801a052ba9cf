package io.freshet.cli.postgres;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import io.freshet.sql.parser.ScriptStatement;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Values to and from PostgreSQL's binary forms. */
final class BinaryValues {
    private static final long EPOCH_DAYS = LocalDate.of(2000, 1, 1).toEpochDay();
    private static final long EPOCH_MICROS = TimeUnit.DAYS.toMicros(EPOCH_DAYS);
    private static final BigInteger NUMERIC_BASE = BigInteger.valueOf(10_000);
    private static final int NUMERIC_NEGATIVE = 0x4000;
    private static final int MOST_NUMERIC_DIGITS = 100;
    private static final int JSONB_VERSION = 1;

    private BinaryValues() {}

    /** Writes a value's length, and then the value in its text or its binary form. */
    static void writeField(Type type, Column column, int row, boolean binary, ZoneId zone, ByteBuf out) {
        int start = out.writerIndex();
        out.writeInt(-1);
        if (column.isNull(row)) {
            return;
        }
        if (type.kind() == Kind.VARCHAR) {
            writeBytes(column, row, out);
        } else if (binary && PgType.isArray(type)) {
            writeArray(type.element(), (ArrayColumn) column, row, zone, out);
        } else if (binary && type.fields().isEmpty()) {
            writeScalar(type, column, row, out);
        } else {
            ByteBufUtil.writeUtf8(out, TextForms.formatValue(type, column, row, zone));
        }
        out.setInt(start, out.writerIndex() - start - Integer.BYTES);
    }

    private static void writeArray(Type element, ArrayColumn array, int row, ZoneId zone, ByteBuf out) {
        int size = array.end(row) - array.start(row);
        boolean nulls = IntStream.range(array.start(row), array.end(row)).anyMatch(array.elements()::isNull);
        out.writeInt(size == 0 ? 0 : 1).writeInt(nulls ? 1 : 0).writeInt(PgType.oidOf(element));
        if (size > 0) {
            out.writeInt(size).writeInt(1);
        }
        for (int at = array.start(row); at < array.end(row); at++) {
            writeField(element, array.elements(), at, true, zone, out);
        }
    }

    private static void writeScalar(Type type, Column column, int row, ByteBuf out) {
        long word = column instanceof LongColumn longs ? longs.get(row) : 0;
        switch (type.kind()) {
            case BOOLEAN -> out.writeByte((int) word);
            case TINYINT, SMALLINT -> out.writeShort((int) word);
            case INTEGER -> out.writeInt((int) word);
            case BIGINT, TIME -> out.writeLong(word);
            case REAL -> out.writeFloat((float) ((DoubleColumn) column).get(row));
            case DOUBLE -> out.writeDouble(((DoubleColumn) column).get(row));
            case DECIMAL -> writeNumeric((BigDecimal) requireNonNull(JavaValues.get(type, column, row)), out);
            case DATE -> out.writeInt((int) (word - EPOCH_DAYS));
            case TIMESTAMP, TIMESTAMPTZ -> out.writeLong(word - EPOCH_MICROS);
            case INTERVAL -> {
                Interval interval = (Interval) requireNonNull(JavaValues.get(type, column, row));
                out.writeLong(interval.micros()).writeInt(interval.days()).writeInt(interval.months());
            }
            case JSONB -> writeBytes(column, row, out.writeByte(JSONB_VERSION));
            default -> writeBytes(column, row, out);
        }
    }

    private static void writeBytes(Column column, int row, ByteBuf out) {
        BytesColumn bytes = (BytesColumn) column;
        out.writeBytes(bytes.bytes(), bytes.start(row), bytes.length(row));
    }

    /** Digits in base 10,000, of which the first has the given weight. */
    private static void writeNumeric(BigDecimal value, ByteBuf out) {
        int fractionDigits = (value.scale() + 3) / 4;
        Deque<Integer> digits = new ArrayDeque<>();
        for (BigInteger rest = value.abs().movePointRight(4 * fractionDigits).toBigInteger();
                rest.signum() > 0;
                rest = rest.divide(NUMERIC_BASE)) {
            digits.addFirst(rest.mod(NUMERIC_BASE).intValue());
        }
        int weight = digits.isEmpty() ? 0 : digits.size() - fractionDigits - 1;
        while (!digits.isEmpty() && digits.getLast() == 0) {
            digits.removeLast();
        }
        out.writeShort(digits.size())
                .writeShort(weight)
                .writeShort(value.signum() < 0 ? NUMERIC_NEGATIVE : 0)
                .writeShort(value.scale());
        digits.forEach(out::writeShort);
    }

    /** The text form of a binary value of the type with this number. */
    static String toText(int oid, ByteBuffer value) {
        PgType type = PgType.find(oid)
                .orElseThrow(() -> new FreshetException(
                        ErrorCode.NOT_SUPPORTED, "a binary parameter of type " + oid + " is not supported"));
        try {
            String text = type.arrayOid == oid ? arrayText(type, value) : scalarText(type, value);
            if (!value.hasRemaining()) {
                return text;
            }
        } catch (BufferUnderflowException | IndexOutOfBoundsException | DateTimeException | ArithmeticException e) {
            throw malformed(type, e);
        }
        throw malformed(type, null);
    }

    private static FreshetException malformed(PgType type, @Nullable Throwable cause) {
        return new FreshetException(ErrorCode.INVALID_VALUE, "a parameter is no binary " + type.title, cause);
    }

    private static String arrayText(PgType element, ByteBuffer value) {
        int dimensions = value.getInt();
        value.getLong(); // Whether it has NULLs, and the type of its elements.
        if (dimensions != 0 && dimensions != 1) {
            throw new FreshetException(ErrorCode.NOT_SUPPORTED, "a binary array must have one dimension");
        }
        int size = dimensions == 0 ? 0 : (int) (value.getLong() >> Integer.SIZE);
        StringJoiner text = new StringJoiner(",", "{", "}");
        for (int index = 0; index < size; index++) {
            ByteBuffer member = Message.field(value);
            text.add(
                    member == null
                            ? "NULL"
                            : '"'
                                    + toText(element.oid, member)
                                            .replace("\\", "\\\\")
                                            .replace("\"", "\\\"")
                                    + '"');
            if (text.length() > ScriptStatement.MAX_BYTES) {
                throw new Refusal(
                        Refusal.LIMIT,
                        "as text, an array parameter exceeds the limit of %d MiB"
                                .formatted(ScriptStatement.MAX_BYTES >> 20));
            }
        }
        return text.toString();
    }

    private static String scalarText(PgType type, ByteBuffer value) {
        return switch (type) {
            case BOOL -> value.get() != 0 ? "t" : "f";
            case INT2 -> Short.toString(value.getShort());
            case INT4 -> Integer.toString(value.getInt());
            case OID -> Integer.toUnsignedString(value.getInt());
            case INT8 -> Long.toString(value.getLong());
            case FLOAT4 -> Float.toString(value.getFloat());
            case FLOAT8 -> Double.toString(value.getDouble());
            case NUMERIC -> numericText(value);
            case DATE -> wordText(type, value.getInt() + EPOCH_DAYS);
            case TIME -> wordText(type, value.getLong());
            case TIMESTAMP, TIMESTAMPTZ -> wordText(type, Math.addExact(value.getLong(), EPOCH_MICROS));
            case INTERVAL -> {
                long micros = value.getLong();
                int days = value.getInt();
                Interval interval = new Interval(value.getInt(), days, micros);
                Delta row = JavaValues.inserts(List.of(type.type), List.of(List.of(interval)));
                yield TextForms.formatValue(type.type, row.column(0), 0, ZoneOffset.UTC);
            }
            case BYTEA -> {
                byte[] bytes = new byte[value.remaining()];
                value.get(bytes);
                yield "\\x" + HexFormat.of().formatHex(bytes);
            }
            case UUID -> new UUID(value.getLong(), value.getLong()).toString();
            case JSONB -> {
                if (value.get() != JSONB_VERSION) {
                    throw malformed(type, null);
                }
                yield Message.text(value);
            }
            case VARCHAR, TEXT, NAME, BPCHAR, JSON -> Message.text(value);
        };
    }

    private static String wordText(PgType type, long word) {
        return TextForms.formatValue(type.type, new LongColumn(1, null, new long[] {word}), 0, ZoneOffset.UTC);
    }

    private static String numericText(ByteBuffer value) {
        int count = value.getShort();
        int weight = value.getShort();
        int sign = value.getShort();
        int scale = value.getShort();
        if ((sign & ~NUMERIC_NEGATIVE) != 0
                || IntStream.of(count, weight, scale).anyMatch(part -> Math.abs(part) > MOST_NUMERIC_DIGITS)) {
            throw new FreshetException(ErrorCode.OUT_OF_RANGE, "a numeric parameter is out of range");
        }
        BigInteger digits = BigInteger.ZERO;
        for (int index = 0; index < count; index++) {
            digits = digits.multiply(NUMERIC_BASE).add(BigInteger.valueOf(value.getShort()));
        }
        return new BigDecimal(sign == 0 ? digits : digits.negate(), 4 * (count - weight - 1))
                .setScale(scale, RoundingMode.DOWN)
                .toPlainString();
    }
}
