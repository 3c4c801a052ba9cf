package io.freshet.connectors.json;

import com.google.common.math.LongMath;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.TextForms;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZoneOffset;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a whole number stands for, by the word of an Avro or Kafka Connect schema. */
public enum LogicalType {
    DAYS(Type.DATE, 1, 1),
    TIME_MILLIS(Type.TIME, 1000, 1),
    TIME_MICROS(Type.TIME, 1, 1),
    TIME_NANOS(Type.TIME, 1, 1000),
    TIMESTAMP_MILLIS(Type.TIMESTAMP, 1000, 1),
    TIMESTAMP_MICROS(Type.TIMESTAMP, 1, 1),
    TIMESTAMP_NANOS(Type.TIMESTAMP, 1, 1000),
    DURATION_MICROS(Type.INTERVAL, 1, 1),
    DURATION_NANOS(Type.INTERVAL, 1, 1000);

    private static final int LONGEST_DECIMAL_BYTES = 1024;
    private static final int LARGEST_PLAIN_SCALE = 1000;

    @SuppressWarnings("ImmutableEnumChecker") // A type copies its list.
    private final Type type;

    private final int multiplier;
    private final int divisor;

    LogicalType(Type type, int multiplier, int divisor) {
        this.type = type;
        this.multiplier = multiplier;
        this.divisor = divisor;
    }

    /** The type of one of Avro's, Kafka Connect's or Debezium's names, if it is one. */
    public static @Nullable LogicalType named(String name) {
        return switch (shortName(name)) {
            case "date", "Date" -> DAYS;
            case "time-millis", "Time" -> TIME_MILLIS;
            case "time-micros", "MicroTime" -> TIME_MICROS;
            case "NanoTime" -> TIME_NANOS;
            case "timestamp-millis", "local-timestamp-millis", "Timestamp" -> TIMESTAMP_MILLIS;
            case "timestamp-micros", "local-timestamp-micros", "MicroTimestamp" -> TIMESTAMP_MICROS;
            case "timestamp-nanos", "local-timestamp-nanos", "NanoTimestamp" -> TIMESTAMP_NANOS;
            case "MicroDuration" -> DURATION_MICROS;
            case "NanoDuration" -> DURATION_NANOS;
            default -> null;
        };
    }

    /** A name without the package of Kafka Connect's or Debezium's logical types. */
    public static String shortName(String name) {
        return name.replaceFirst("^(io\\.debezium\\.(time|data)|org\\.apache\\.kafka\\.connect\\.data)\\.", "");
    }

    /** The text of a decimal whose unscaled value is in two's complement, the high byte first. */
    public static String decimalText(byte[] unscaled, int scale) {
        if (unscaled.length == 0 || unscaled.length > LONGEST_DECIMAL_BYTES) {
            return "a decimal of " + unscaled.length + " bytes";
        }
        BigDecimal value = new BigDecimal(new BigInteger(unscaled), scale);
        return Math.abs((long) scale) <= LARGEST_PLAIN_SCALE ? value.toPlainString() : value.toString();
    }

    /** The SQL type that holds its values. */
    public Type type() {
        return type;
    }

    /** The value in PostgreSQL's text form. One that is out of range gives a text that only VARCHAR takes. */
    public String text(long number) {
        long value = scaled(number);
        if (!isInRange(value)) {
            return number + " (" + name().toLowerCase(Locale.ROOT).replace('_', ' ') + ")";
        }
        return type.kind() == Kind.INTERVAL
                ? value + " microseconds"
                : TextForms.formatValue(type, new LongColumn(1, null, new long[] {value}), 0, ZoneOffset.UTC);
    }

    /** The number in days or microseconds. */
    long scaled(long number) {
        return Math.floorDiv(LongMath.saturatedMultiply(number, multiplier), divisor);
    }

    boolean isInRange(long scaled) {
        return switch (type.kind()) {
            case DATE -> Dates.isDate(scaled);
            case TIME -> scaled >= 0 && scaled < Dates.MICROS_PER_DAY;
            case TIMESTAMP -> Dates.isTimestamp(scaled);
            default -> true;
        };
    }
}
