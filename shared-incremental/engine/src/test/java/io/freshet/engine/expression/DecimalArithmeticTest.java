package io.freshet.engine.expression;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.type.Type;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DecimalArithmeticTest {
    private final Random random = new Random(11);

    @ParameterizedTest
    @ValueSource(strings = {"+", "-", "*", "/", "%"})
    void operatorsAgreeWithBigDecimalForAnyTypes(String operator) {
        for (int round = 0; round < 60; round++) {
            check(
                    "(%s ?%s ?%s)".formatted(operator, decimalType(), round % 4 == 0 ? "BIGINT" : decimalType()),
                    (operands, type) -> {
                        BigDecimal left = operands.get(0);
                        BigDecimal right = operands.get(1);
                        return switch (operator) {
                            case "+" -> left.add(right);
                            case "-" -> left.subtract(right);
                            case "*" -> left.multiply(right);
                            case "/" ->
                                right.signum() == 0 ? null : left.divide(right, type.scale(), RoundingMode.HALF_UP);
                            default -> right.signum() == 0 ? null : left.remainder(right);
                        };
                    });
        }
    }

    @Test
    void castsAndRoundingAgreeWithBigDecimal() {
        for (int round = 0; round < 60; round++) {
            int places = random.nextInt(-40, 40);
            check("(%s ?%s)".formatted(decimalType(), decimalType()), (operands, type) -> operands.get(0));
            check(
                    "(floor ?%s)".formatted(decimalType()),
                    (operands, type) -> operands.get(0).setScale(0, RoundingMode.FLOOR));
            check(
                    "(round ?%s %d)".formatted(decimalType(), places),
                    (operands, type) -> operands.get(0).setScale(places, RoundingMode.HALF_UP));
            check(
                    "(%s ?DOUBLE/BIGINT)".formatted(decimalType()),
                    (operands, type) -> new BigDecimal(operands.get(0).doubleValue())
                            .round(new MathContext(15, RoundingMode.HALF_EVEN)));
        }
    }

    @Test
    void aDoubleIsRoundedToPlacesAsItIsPrinted() {
        for (String function : List.of("round", "trunc")) {
            Term term = Term.parse("(%s ?DOUBLE/plain ?INTEGER/small)".formatted(function));
            List<List<String>> rows = presentRows(term, 3000);
            List<String> actual =
                    term.evaluate(term.delta(rows, ZoneOffset.UTC), ZoneOffset.UTC, new SimpleStep(1, true, false));
            for (int row = 0; row < rows.size(); row++) {
                BigDecimal expected = new BigDecimal(rows.get(row).get(0))
                        .setScale(
                                Integer.parseInt(rows.get(row).get(1)),
                                function.equals("round") ? RoundingMode.HALF_UP : RoundingMode.DOWN);
                assertThat(new BigDecimal(actual.get(row)))
                        .as("%s %s", function, rows.get(row))
                        .isEqualByComparingTo(expected);
            }
        }
    }

    @Test
    void aQuotientKeepsSixPlacesAndAProductOfBareDecimalsIsExact() {
        for (int round = 0; round < 200; round++) {
            assertThat(Term.parse("(/ ?%s ?%s)".formatted(decimalType(), decimalType()))
                            .expression()
                            .type()
                            .scale())
                    .isGreaterThanOrEqualTo(6);
        }
        assertThat(Term.parse("(* ?DECIMAL_38_10 ?DECIMAL_38_10)").expression().type())
                .isEqualTo(Type.decimal(38, 20));
    }

    /** The oracle gives the exact answer, or null if there is none. */
    private void check(String call, BiFunction<List<BigDecimal>, Type, BigDecimal> oracle) {
        Term term = Term.parse(call);
        Type type = term.expression().type();
        List<List<String>> rows = presentRows(term, 60);
        SimpleStep step = new SimpleStep(1, true, false);
        List<String> actual = term.evaluate(term.delta(rows, ZoneOffset.UTC), ZoneOffset.UTC, step);
        for (int row = 0; row < rows.size(); row++) {
            BigDecimal exact =
                    oracle.apply(rows.get(row).stream().map(BigDecimal::new).toList(), type);
            BigDecimal rounded = exact == null ? null : exact.setScale(type.scale(), RoundingMode.HALF_UP);
            String expected =
                    rounded == null || rounded.precision() > type.precision() ? null : rounded.toPlainString();
            assertThat(actual.get(row)).as("%s %s", call, rows.get(row)).isEqualTo(expected);
        }
        assertThat(step.errors()).hasSize(Collections.frequency(actual, null));
    }

    private List<List<String>> presentRows(Term term, int count) {
        return new Samples(random.nextLong())
                .rows(term.inputs(), count).stream()
                        .filter(row -> !row.contains(null))
                        .toList();
    }

    private String decimalType() {
        int precision = random.nextInt(4) == 0 ? 38 : random.nextInt(1, random.nextBoolean() ? 10 : 39);
        return "DECIMAL_" + precision + "_" + random.nextInt(precision + 1);
    }
}
