package io.freshet.iceberg.write;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.function.IntToLongFunction;
import java.util.function.LongUnaryOperator;
import org.apache.iceberg.util.TruncateUtil;

/** Iceberg's transforms over whole columns. NULL gives NULL. */
final class TransformKernels {
    private static final HashFunction MURMUR = Hashing.murmur3_32_fixed();
    private static final long HOUR_MICROS = 3_600_000_000L;
    private static final long DAY_MICROS = 24 * HOUR_MICROS;
    private static final int EPOCH_YEAR = 1970;

    private TransformKernels() {}

    /** Iceberg tells the two zeros apart and puts NaN last, so floating-point numbers become longs of that order. */
    static Column identity(Column column) {
        return column instanceof DoubleColumn doubles
                ? longs(column, row -> flipNegative(Double.doubleToLongBits(doubles.get(row))))
                : column;
    }

    /** The number for which {@link #identity} gave this long. */
    static double toDouble(long ordered) {
        return Double.longBitsToDouble(flipNegative(ordered));
    }

    /** Whole years, months, days or hours since 1970. */
    static Column time(Column column, Type type, String unit) {
        long perDay = type.kind() == Kind.DATE ? 1 : DAY_MICROS;
        LongUnaryOperator function =
                switch (unit) {
                    case "hour" -> value -> (int) Math.floorDiv(value, HOUR_MICROS);
                    case "day" -> value -> Math.floorDiv(value, perDay);
                    case "month" -> value -> months(Math.floorDiv(value, perDay));
                    default -> value -> Math.floorDiv(months(Math.floorDiv(value, perDay)), 12);
                };
        long[] values = ((LongColumn) column).values();
        return longs(column, row -> function.applyAsLong(values[row]));
    }

    static Column bucket(Column column, Type type, int buckets) {
        IntToLongFunction hash;
        if (column instanceof BytesColumn bytes) {
            hash = row -> MURMUR.hashBytes(bytes.bytes(), bytes.start(row), bytes.length(row))
                    .asInt();
        } else if (type.kind() == Kind.DECIMAL) {
            hash = row -> MURMUR.hashBytes(unscaled(column, row).toByteArray()).asInt();
        } else {
            long[] values = ((LongColumn) column).values();
            hash = row -> MURMUR.hashLong(values[row]).asInt();
        }
        return longs(column, row -> (int) (hash.applyAsLong(row) & Integer.MAX_VALUE) % buckets);
    }

    static Column truncate(Column column, Type type, int width) {
        if (column instanceof BytesColumn bytes) {
            return prefixes(bytes, type.kind() != Kind.VARBINARY, width);
        }
        if (column instanceof LongColumn numbers) {
            return type.kind() == Kind.BIGINT || type.kind() == Kind.DECIMAL
                    ? longs(column, row -> TruncateUtil.truncateLong(width, numbers.get(row)))
                    : longs(column, row -> TruncateUtil.truncateInt(width, (int) numbers.get(row)));
        }
        long[] high = new long[column.size()];
        long[] low = new long[column.size()];
        for (int row = 0; row < high.length; row++) {
            BigInteger value = unscaled(column, row);
            BigInteger truncated = value.subtract(value.mod(BigInteger.valueOf(width)));
            high[row] = truncated.shiftRight(Long.SIZE).longValue();
            low[row] = truncated.longValue();
        }
        return new WideColumn(high.length, column.nulls(), high, low);
    }

    static BigInteger unscaled(Column decimals, int row) {
        if (decimals instanceof WideColumn wide) {
            return new BigInteger(ByteBuffer.allocate(2 * Long.BYTES)
                    .putLong(wide.high()[row])
                    .putLong(wide.low()[row])
                    .array());
        }
        return BigInteger.valueOf(((LongColumn) decimals).get(row));
    }

    private static Column prefixes(BytesColumn values, boolean text, int width) {
        byte[] bytes = values.bytes();
        BytesColumn.Builder prefixes = new BytesColumn.Builder(values.size());
        for (int row = 0; row < values.size(); row++) {
            if (values.isNull(row)) {
                prefixes.appendNull();
                continue;
            }
            int end = values.start(row);
            for (int taken = 0; taken < width && end < values.end(row); taken++) {
                do {
                    end++;
                } while (text && end < values.end(row) && (bytes[end] & 0xC0) == 0x80);
            }
            prefixes.append(bytes, values.start(row), end - values.start(row));
        }
        return prefixes.build();
    }

    private static long months(long epochDay) {
        LocalDate date = LocalDate.ofEpochDay(epochDay);
        return (date.getYear() - EPOCH_YEAR) * 12L + date.getMonthValue() - 1;
    }

    private static long flipNegative(long bits) {
        return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }

    private static Column longs(Column source, IntToLongFunction function) {
        long[] values = new long[source.size()];
        for (int row = 0; row < values.length; row++) {
            if (!source.isNull(row)) {
                values[row] = function.applyAsLong(row);
            }
        }
        return new LongColumn(values.length, source.nulls(), values);
    }
}
