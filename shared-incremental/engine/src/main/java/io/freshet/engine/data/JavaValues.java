package io.freshet.engine.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Jsonb;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Single values as Java objects, for embedders, tests and other cold paths.
 *
 * <p>Integers are {@code Long}, floating-point numbers {@code Double}, decimals {@code BigDecimal}, timestamps with a
 * zone {@code Instant}, and arrays and structs {@code List}. A map is a list of (key, value) lists. JSON is its text.
 */
public final class JavaValues {
    private JavaValues() {}

    public static @Nullable Object get(Type type, Column column, int row) {
        if (column.isNull(row)) {
            return null;
        }
        return switch (type.kind()) {
            case BOOLEAN -> longAt(column, row) != 0;
            case TINYINT, SMALLINT, INTEGER, BIGINT -> longAt(column, row);
            case REAL, DOUBLE -> ((DoubleColumn) column).get(row);
            case DECIMAL -> new BigDecimal(unscaled(column, row), type.scale());
            case VARCHAR, JSONB -> ((BytesColumn) column).string(row);
            case VARBINARY -> {
                BytesColumn bytes = (BytesColumn) column;
                yield Arrays.copyOfRange(bytes.bytes(), bytes.start(row), bytes.end(row));
            }
            case DATE -> LocalDate.ofEpochDay(longAt(column, row));
            case TIME -> LocalTime.ofNanoOfDay(longAt(column, row) * 1000);
            case TIMESTAMP -> LocalDateTime.ofInstant(instant(longAt(column, row)), ZoneOffset.UTC);
            case TIMESTAMPTZ -> instant(longAt(column, row));
            case INTERVAL -> Interval.unpack(((WideColumn) column).high()[row], ((WideColumn) column).low()[row]);
            case ARRAY, MAP -> {
                ArrayColumn array = (ArrayColumn) column;
                List<@Nullable Object> elements = new ArrayList<>();
                for (int at = array.start(row); at < array.end(row); at++) {
                    elements.add(get(type.element(), array.elements(), at));
                }
                yield elements;
            }
            case STRUCT -> row(type.fieldTypes(), ((StructColumn) column).fields(), row);
        };
    }

    public static List<@Nullable Object> row(List<Type> types, List<Column> columns, int row) {
        List<@Nullable Object> values = new ArrayList<>();
        for (int index = 0; index < types.size(); index++) {
            values.add(get(types.get(index), columns.get(index), row));
        }
        return values;
    }

    /** Appends a value, which must fit the type. Any {@code Number} serves as an integer or floating-point number. */
    public static void append(Type type, ColumnBuilder builder, @Nullable Object value) {
        if (value == null) {
            builder.appendNull();
        } else if (builder instanceof LongColumn.Builder longs) {
            longs.append(toLong(type, value));
        } else if (builder instanceof DoubleColumn.Builder doubles) {
            doubles.append(type.kind() == Kind.REAL ? ((Number) value).floatValue() : ((Number) value).doubleValue());
        } else if (builder instanceof WideColumn.Builder wide) {
            if (value instanceof Interval interval) {
                wide.append(Interval.pack(interval.months(), interval.days()), interval.micros());
            } else {
                BigInteger unscaled =
                        ((BigDecimal) value).setScale(type.scale()).unscaledValue();
                wide.append(unscaled.shiftRight(64).longValueExact(), unscaled.longValue());
            }
        } else if (type.kind() == Kind.JSONB) {
            ((BytesColumn.Builder) builder).append(Jsonb.text(Jsonb.read((String) value)));
        } else if (builder instanceof BytesColumn.Builder bytes) {
            bytes.append(value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value);
        } else if (builder instanceof ArrayColumn.Builder array) {
            ((List<?>) value).forEach(element -> append(type.element(), array.elements(), element));
            array.closeArray();
        } else {
            StructColumn.Builder struct = (StructColumn.Builder) builder;
            appendRow(type.fieldTypes(), struct.fields(), (List<?>) value);
            struct.closeStruct();
        }
    }

    /** One new copy of each of these rows. */
    public static Delta inserts(List<Type> types, List<? extends List<?>> rows) {
        List<ColumnBuilder> builders = ColumnBuilder.of(types, rows.size());
        rows.forEach(row -> appendRow(types, builders, row));
        return Delta.inserts(rows.size(), ColumnBuilder.build(builders));
    }

    /** The net weight of every row in these deltas, leaving out the rows that cancel. */
    public static Map<List<@Nullable Object>, Long> weights(List<Type> types, List<Delta> deltas) {
        Map<List<@Nullable Object>, Long> weights = new LinkedHashMap<>();
        for (Delta delta : deltas) {
            for (int row = 0; row < delta.size(); row++) {
                weights.merge(row(types, delta.columns(), row), delta.weight(row), Long::sum);
            }
        }
        weights.values().removeIf(weight -> weight == 0);
        return weights;
    }

    private static void appendRow(List<Type> types, List<ColumnBuilder> builders, List<?> values) {
        for (int index = 0; index < types.size(); index++) {
            append(types.get(index), builders.get(index), values.get(index));
        }
    }

    private static long toLong(Type type, Object value) {
        return switch (type.kind()) {
            case BOOLEAN -> (Boolean) value ? 1 : 0;
            case DECIMAL ->
                ((BigDecimal) value).setScale(type.scale()).unscaledValue().longValueExact();
            case DATE -> ((LocalDate) value).toEpochDay();
            case TIME -> ((LocalTime) value).toNanoOfDay() / 1000;
            case TIMESTAMP -> micros(((LocalDateTime) value).toInstant(ZoneOffset.UTC));
            case TIMESTAMPTZ -> micros((Instant) value);
            default -> ((Number) value).longValue();
        };
    }

    private static long longAt(Column column, int row) {
        return ((LongColumn) column).get(row);
    }

    private static BigInteger unscaled(Column column, int row) {
        if (column instanceof WideColumn wide) {
            return new BigInteger(ByteBuffer.allocate(16)
                    .putLong(wide.high()[row])
                    .putLong(wide.low()[row])
                    .array());
        }
        return BigInteger.valueOf(longAt(column, row));
    }

    private static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    private static long micros(Instant instant) {
        return Math.addExact(Math.multiplyExact(instant.getEpochSecond(), 1_000_000), instant.getNano() / 1000);
    }
}
