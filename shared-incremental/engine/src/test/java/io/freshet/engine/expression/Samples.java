package io.freshet.engine.expression;

import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Integers;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Random values as text, with many NULLs and boundaries. */
final class Samples {
    private final Random random;

    Samples(long seed) {
        random = new Random(seed);
    }

    List<List<String>> rows(List<Term.Input> inputs, int count) {
        return Stream.generate(() -> inputs.stream().map(this::next).toList())
                .limit(count)
                .toList();
    }

    private String next(Term.Input input) {
        if (random.nextInt(12) == 0) {
            return null;
        }
        return switch (input.samples()) {
            case "" -> any(input.type());
            case "small" -> Integer.toString(random.nextInt(-6, 9));
            case "positive" -> Integer.toString(random.nextInt(1, 9));
            case "plain" ->
                BigDecimal.valueOf(random.nextInt(-40_000, 40_000), random.nextInt(5))
                        .toPlainString();
            case "short" -> text(2, "a", "b", "é", " ");
            case "pattern" -> text(5, "a", "b", "É", "é", "%", "%", "_", "\\%", "🚚");
            default -> any(Term.type(input.samples()));
        };
    }

    private String any(Type type) {
        return switch (type.kind()) {
            case BOOLEAN -> Boolean.toString(random.nextBoolean());
            case TINYINT, SMALLINT, INTEGER, BIGINT -> Long.toString(integer(Integers.bits(type)));
            case REAL, DOUBLE -> floating(type);
            case DECIMAL -> decimal(type).toPlainString();
            case VARCHAR -> text(7, "a", "a", "b", "B", "é", "É", " ", "%", "1", "🚚");
            case JSONB ->
                List.of("null", "1.5", "\"a\"", "[]", "[1, [2]]", "{\"a\": {\"b\": null}}")
                        .get(random.nextInt(6));
            case VARBINARY ->
                "\\x" + HexFormat.of().toHexDigits(random.nextInt()).substring(2 * random.nextInt(5));
            case DATE -> date();
            case TIME -> time();
            case TIMESTAMP -> date() + " " + time();
            case TIMESTAMPTZ -> date() + " " + time() + "+00";
            case INTERVAL ->
                "%d months %d days %d microseconds"
                        .formatted(
                                random.nextBoolean() ? 0 : random.nextInt(-30, 30),
                                random.nextBoolean() ? 0 : random.nextInt(-40, 40),
                                random.nextBoolean() ? 3_600_000_000L * random.nextInt(-30, 30) : integer(39));
            case ARRAY ->
                Stream.generate(() -> random.nextInt(5) == 0 ? "NULL" : "" + random.nextInt(3))
                        .limit(random.nextInt(4))
                        .collect(Collectors.joining(",", "{", "}"));
            case MAP, STRUCT -> throw new IllegalArgumentException("No samples of " + type);
        };
    }

    private long integer(int bits) {
        long least = -1L << (bits - 1);
        return switch (random.nextInt(8)) {
            case 0 -> least;
            case 1 -> ~least;
            case 2, 3 -> random.nextInt(-2, 3);
            default -> random.nextLong() >> (63 - random.nextInt(bits));
        };
    }

    private BigDecimal decimal(Type type) {
        BigInteger limit = BigInteger.TEN.pow(type.precision());
        BigInteger unscaled =
                switch (random.nextInt(8)) {
                    case 0 -> limit.subtract(BigInteger.ONE);
                    case 1 -> BigInteger.valueOf(random.nextInt(3));
                    case 2 ->
                        BigInteger.TEN.pow(random.nextInt(type.precision())).multiply(BigInteger.valueOf(5));
                    default -> new BigInteger(random.nextInt(1, limit.bitLength() + 1), random).mod(limit);
                };
        return new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), type.scale());
    }

    private String floating(Type type) {
        boolean single = type.kind() == Kind.REAL;
        return switch (random.nextInt(4)) {
            case 0 ->
                pick(
                        "0",
                        "-0",
                        "1",
                        "-1",
                        "NaN",
                        "Infinity",
                        "-Infinity",
                        single ? "3e38" : "1e308",
                        single ? "1e-37" : "1e-300");
            case 1 -> Double.toString(random.nextInt(-20, 20) / 2.0);
            default -> Double.toString(random.nextGaussian() * Math.pow(10, random.nextInt(-6, 19)));
        };
    }

    /** Often the end of a month, or a day on which New York's clocks change. */
    private String date() {
        return random.nextInt(3) == 0
                ? pick(
                        "2024-03-09",
                        "2024-03-10",
                        "2024-11-02",
                        "2024-11-03",
                        "2024-02-29",
                        "2023-01-31",
                        "2000-12-31",
                        "2021-01-03")
                : LocalDate.ofEpochDay(random.nextInt(-20_000, 30_000)).toString();
    }

    private String time() {
        return "%02d:%02d:%02d.%06d"
                .formatted(
                        random.nextInt(random.nextBoolean() ? 9 : 24),
                        random.nextInt(60),
                        random.nextInt(60),
                        random.nextBoolean() ? 0 : random.nextInt(1_000_000));
    }

    private String text(int longest, String... alphabet) {
        return Stream.generate(() -> pick(alphabet))
                .limit(random.nextInt(longest + 1))
                .collect(Collectors.joining());
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
