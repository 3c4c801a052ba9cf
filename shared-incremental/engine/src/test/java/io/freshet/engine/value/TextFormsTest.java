package io.freshet.engine.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TextFormsTest {
    private static final ZoneId ZONE = ZoneId.of("America/St_Johns");
    private static final List<Type> SCALARS = List.of(
            Type.BOOLEAN,
            Type.BIGINT,
            Type.REAL,
            Type.DOUBLE,
            Type.decimal(9, 3),
            Type.decimal(38, 20),
            Type.VARCHAR,
            Type.VARBINARY,
            Type.DATE,
            Type.TIME,
            Type.TIMESTAMP,
            Type.TIMESTAMPTZ,
            Type.INTERVAL);
    private static final List<String> AWKWARD =
            List.of("a", " ", ",", "\"", "\\", "{", "}", "(", ")", ":", "NULL", "é", "\n");

    private final Random random = new Random(13);

    @Test
    void whatIsWrittenIsReadBackExactly() {
        for (int round = 0; round < 6000; round++) {
            Type type = type(round % 3);
            Object value = value(type);
            Column column =
                    JavaValues.inserts(List.of(type), List.of(List.of(value))).column(0);
            String text = TextForms.formatValue(type, column, 0, ZONE);
            Column parsed = TextForms.column(type, List.of(new Expression.Literal(text, type)), ZONE);
            assertThat(comparable(JavaValues.get(type, parsed, 0)))
                    .as("%s %s", type, text)
                    .isEqualTo(comparable(value));
            assertThat(Ordering.of(type).compare(column, 0, parsed, 0)).isZero();
        }
    }

    @Test
    void aDamagedTextAppendsOneValueOrNothing() {
        for (int round = 0; round < 6000; round++) {
            Type type = type(round % 3);
            Column column = JavaValues.inserts(List.of(type), List.of(List.of(value(type))))
                    .column(0);
            String text = TextForms.formatValue(type, column, 0, ZONE);
            int at = random.nextInt(text.length() + 1);
            String damaged = text.substring(0, at)
                    + pick(random.nextBoolean() ? AWKWARD : List.of("", "-", "e", ".", "99999999999"))
                    + text.substring(random.nextInt(at, text.length() + 1));
            ColumnBuilder builder = ColumnBuilder.of(type, 1);
            int appended = TextForms.tryParse(type, damaged, ZONE, builder) ? 1 : 0;
            TextForms.parse(type, text, ZONE, builder);
            assertThat(builder.size()).isEqualTo(appended + 1);
            assertThat(TextForms.formatValue(type, builder.build(), appended, ZONE))
                    .isEqualTo(text);
        }
    }

    @Test
    void decimalsAreReadAsBigDecimalReadsThem() {
        for (int round = 0; round < 6000; round++) {
            int precision = random.nextInt(1, 39);
            Type type = Type.decimal(precision, random.nextInt(precision + 1));
            BigDecimal number = new BigDecimal(new BigInteger(random.nextInt(160), random), random.nextInt(-5, 60));
            String text = (random.nextBoolean() ? "-" : "")
                    + (random.nextBoolean() ? number.toString() : number.toPlainString());
            BigDecimal expected = new BigDecimal(text).setScale(type.scale(), RoundingMode.HALF_UP);
            ColumnBuilder builder = ColumnBuilder.of(type, 1);
            Object actual =
                    TextForms.tryParse(type, text, ZONE, builder) ? JavaValues.get(type, builder.build(), 0) : null;
            assertThat(actual).as("%s %s", type, text).isEqualTo(expected.precision() <= precision ? expected : null);
        }
    }

    @Test
    void aParserCutsOrRoundsAFractionAndTakesAnySpellingOfAWholeNumber() {
        byte[] time = "00:00:00.0000019".getBytes(UTF_8);
        for (boolean rounding : new boolean[] {false, true}) {
            TextParser parser = new TextParser(rounding);
            assertThat(parser.parseTime(time, 0, time.length)).isTrue();
            assertThat(parser.value()).isEqualTo(rounding ? 2 : 1);
        }
        TextParser parser = new TextParser();
        assertThat(Stream.of("3.0", "-3e2", "3.5", "9223372036854775807.0", "9223372036854775808", "")
                        .map(text -> parser.parseWholeNumber(text.getBytes(UTF_8), 0, text.length())
                                ? (Long) parser.value()
                                : null))
                .containsExactly(3L, -300L, null, Long.MAX_VALUE, null, null);
    }

    private Type type(int depth) {
        if (depth == 0) {
            return pick(SCALARS);
        }
        return switch (random.nextInt(3)) {
            case 0 -> Type.array(type(depth - 1));
            case 1 -> Type.map(type(0), type(depth - 1));
            default -> Type.struct(List.of(new Field("a", type(depth - 1)), new Field("b", type(0))));
        };
    }

    private Object value(Type type) {
        Instant instant = Instant.ofEpochSecond(
                random.nextLong(-200_000_000_000L, 400_000_000_000L), 1000L * random.nextInt(1_000_000));
        return switch (type.kind()) {
            case BOOLEAN -> random.nextBoolean();
            case TINYINT, SMALLINT, INTEGER, BIGINT -> random.nextLong() >> random.nextInt(64);
            case REAL -> (double) Float.intBitsToFloat(random.nextInt());
            case DOUBLE -> Double.longBitsToDouble(random.nextLong());
            case DECIMAL ->
                new BigDecimal(
                        new BigInteger(3 * type.precision(), random).subtract(BigInteger.ONE.shiftLeft(26)),
                        type.scale());
            case VARCHAR ->
                Stream.generate(() -> pick(AWKWARD)).limit(random.nextInt(4)).collect(Collectors.joining());
            case JSONB -> "{\"k\": [" + random.nextInt() + ", null]}";
            case VARBINARY -> BigInteger.valueOf(random.nextInt()).toByteArray();
            case DATE -> LocalDate.ofInstant(instant, ZoneOffset.UTC);
            case TIME -> LocalTime.ofInstant(instant, ZoneOffset.UTC);
            case TIMESTAMP -> LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
            case TIMESTAMPTZ -> instant;
            case INTERVAL ->
                new Interval(
                        random.nextInt() >> random.nextInt(32),
                        random.nextInt(-2, 3),
                        random.nextLong() >> random.nextInt(64));
            case ARRAY ->
                Stream.generate(() -> member(type.element()))
                        .limit(random.nextInt(3))
                        .toList();
            case MAP ->
                Stream.generate(() -> Arrays.asList(
                                value(type.element().fieldTypes().get(0)),
                                member(type.element().fieldTypes().get(1))))
                        .limit(random.nextInt(3))
                        .toList();
            case STRUCT -> type.fieldTypes().stream().map(this::member).toList();
        };
    }

    private Object member(Type type) {
        return random.nextInt(5) == 0 ? null : value(type);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static Object comparable(Object value) {
        if (value instanceof List<?> members) {
            return members.stream().map(TextFormsTest::comparable).toList();
        }
        return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
    }
}
