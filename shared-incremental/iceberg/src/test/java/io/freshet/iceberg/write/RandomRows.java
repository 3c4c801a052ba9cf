package io.freshet.iceberg.write;

import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Seeded rows of any type, as {@link JavaValues} spells them. */
public final class RandomRows {
    private static final double[] ODD_NUMBERS = {Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY};

    private RandomRows() {}

    /** Rows whose columns each have at most {@code distinct} values. */
    public static List<List<Object>> of(Schema schema, int count, int distinct, Random random) {
        List<List<Object>> rows = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Random values = new Random(random.nextInt(distinct) * 7919L);
            rows.add(schema.types().stream().map(type -> nullable(type, values)).toList());
        }
        return rows;
    }

    private static Object nullable(Type type, Random random) {
        return random.nextInt(7) == 0 ? null : value(type, random);
    }

    private static Object value(Type type, Random random) {
        return switch (type.kind()) {
            case BOOLEAN -> random.nextBoolean();
            case TINYINT -> (long) (byte) random.nextInt();
            case SMALLINT -> (long) (short) random.nextInt();
            case INTEGER -> (long) random.nextInt();
            case BIGINT -> random.nextLong();
            case REAL -> (double) (float) number(random);
            case DOUBLE -> number(random);
            case DECIMAL -> {
                BigInteger digits = new BigInteger(130, random).mod(BigInteger.TEN.pow(type.precision()));
                yield new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.scale());
            }
            case VARCHAR ->
                random.ints(random.nextInt(24), 0, 5)
                        .mapToObj(List.of("a", "z", "é", "語", "🌊")::get)
                        .collect(Collectors.joining());
            case JSONB -> "[" + random.nextInt() + "]";
            case VARBINARY -> {
                byte[] bytes = new byte[random.nextInt(24)];
                random.nextBytes(bytes);
                yield ByteBuffer.wrap(bytes);
            }
            case DATE -> LocalDate.ofEpochDay(random.nextInt(-40_000, 40_000));
            case TIME -> LocalTime.ofNanoOfDay(1000 * random.nextLong(86_400_000_000L));
            case TIMESTAMP -> LocalDateTime.ofInstant(instant(random), ZoneOffset.UTC);
            case TIMESTAMPTZ -> instant(random);
            case INTERVAL -> new Interval(random.nextInt(), random.nextInt(), random.nextLong());
            case ARRAY ->
                Stream.generate(() -> nullable(type.element(), random))
                        .limit(random.nextInt(4))
                        .toList();
            case MAP ->
                LongStream.range(0, random.nextInt(4))
                        .mapToObj(key -> Arrays.asList(
                                key, nullable(type.element().fieldTypes().get(1), random)))
                        .toList();
            case STRUCT ->
                type.fieldTypes().stream()
                        .map(member -> nullable(member, random))
                        .toList();
        };
    }

    private static double number(Random random) {
        return random.nextInt(20) == 0 ? ODD_NUMBERS[random.nextInt(ODD_NUMBERS.length)] : random.nextGaussian();
    }

    private static Instant instant(Random random) {
        return Instant.ofEpochSecond(random.nextInt(), 1000L * random.nextInt(1_000_000));
    }
}
