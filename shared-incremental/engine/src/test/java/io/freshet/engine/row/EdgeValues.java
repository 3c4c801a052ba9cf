package io.freshet.engine.row;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Type;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** For each kind of type, values at the edges of its encodings, in ascending SQL order. */
final class EdgeValues {
    private EdgeValues() {}

    /** @param ranks the values in order; those of one rank are equal in SQL, though they differ */
    record Ladder(Type type, List<List<?>> ranks) {
        static Ladder of(Type type, Object... values) {
            return new Ladder(
                    type,
                    Arrays.stream(values)
                            .<List<?>>map(value -> value instanceof Equal equal ? equal.values() : List.of(value))
                            .toList());
        }

        /** A value with its rank; NULL has the last. */
        Ranked pick(Random random) {
            int rank = random.nextInt(ranks.size() + 1);
            return new Ranked(
                    rank,
                    rank == ranks.size()
                            ? null
                            : ranks.get(rank).get(random.nextInt(ranks.get(rank).size())));
        }
    }

    record Ranked(int rank, Object value) {}

    private record Equal(List<?> values) {}

    private static Equal equal(Object... values) {
        return new Equal(List.of(values));
    }

    private static List<Object> list(Object... values) {
        return Arrays.asList(values);
    }

    private static Object[] decimals(String... texts) {
        return Arrays.stream(texts).map(BigDecimal::new).toArray();
    }

    static List<Ladder> ladders() {
        Object[] longs = Stream.of(
                        LongStream.rangeClosed(-130, 260)
                                .filter(value ->
                                        Math.abs(value) < 4 || Math.abs(Math.abs(value) - 127) < 4 || value > 250),
                        LongStream.of(
                                Long.MIN_VALUE,
                                Integer.MIN_VALUE - 1L,
                                Integer.MIN_VALUE,
                                Integer.MAX_VALUE,
                                1L << 31,
                                Long.MAX_VALUE))
                .flatMapToLong(stream -> stream)
                .sorted()
                .boxed()
                .toArray();
        String nines = "9".repeat(38);
        Type pair = Type.struct(List.of(new Field("a", Type.VARCHAR), new Field("b", Type.DOUBLE)));
        return List.of(
                Ladder.of(Type.BOOLEAN, false, true),
                Ladder.of(Type.BIGINT, longs),
                Ladder.of(Type.DATE, LocalDate.of(-4000, 1, 1), LocalDate.EPOCH, LocalDate.of(2025, 3, 4)),
                Ladder.of(Type.REAL, -1.5, equal(0.0, -0.0), (double) Float.MIN_VALUE, Double.NaN),
                Ladder.of(
                        Type.DOUBLE,
                        Double.NEGATIVE_INFINITY,
                        -2.5,
                        -Double.MIN_VALUE,
                        equal(0.0, -0.0),
                        Double.MIN_VALUE,
                        0.1,
                        Double.POSITIVE_INFINITY,
                        equal(Double.NaN, Double.longBitsToDouble(0xFFF8000000000001L))),
                Ladder.of(Type.decimal(18, 2), decimals("-9999999999999999.99", "0.00", "0.01", "12.50")),
                Ladder.of(
                        Type.decimal(38, 0),
                        decimals(
                                "-" + nines,
                                "-9223372036854775809",
                                "-9223372036854775808",
                                "-1",
                                "0",
                                "9223372036854775807",
                                "9223372036854775808",
                                "18446744073709551616",
                                nines)),
                Ladder.of(
                        Type.VARCHAR,
                        "",
                        "\0",
                        "\0\0",
                        "\0\1",
                        "\1",
                        "a",
                        "a\0",
                        "ab",
                        "x".repeat(252),
                        "x".repeat(253),
                        "x".repeat(70_000),
                        "é",
                        "\uFFFD",
                        "😀"),
                Ladder.of(
                        Type.INTERVAL,
                        new Interval(Integer.MIN_VALUE, 0, 0),
                        new Interval(0, 0, -1),
                        equal(new Interval(0, 0, 0), new Interval(1, -30, 0)),
                        equal(new Interval(0, 1, 0), new Interval(0, 0, 86_400_000_000L)),
                        equal(new Interval(1, 0, 0), new Interval(0, 30, 0)),
                        new Interval(0, 0, Long.MAX_VALUE),
                        new Interval(Integer.MAX_VALUE, 0, 0)),
                Ladder.of(
                        Type.array(Type.DOUBLE),
                        list(),
                        equal(list(0.0), list(-0.0)),
                        list(0.0, 1.0),
                        list(0.0, null),
                        Collections.nCopies(300, 1.0),
                        list((Object) null)),
                Ladder.of(
                        Type.array(Type.array(Type.BIGINT)),
                        list(),
                        list(list()),
                        list(list(), list(1L)),
                        list(list(1L), list(2L)),
                        list(list(1L, 2L)),
                        list((Object) null)),
                Ladder.of(
                        Type.map(Type.VARCHAR, Type.BIGINT),
                        list(),
                        list(list("a", 1L)),
                        list(list("a", 1L), list("b", null)),
                        list(list("a", null))),
                Ladder.of(
                        pair,
                        list("", 1.0),
                        equal(list("a", 0.0), list("a", -0.0)),
                        list("a", null),
                        list(null, 1.0),
                        list(null, null)));
    }
}
