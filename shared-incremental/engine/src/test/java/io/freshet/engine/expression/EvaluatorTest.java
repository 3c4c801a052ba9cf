package io.freshet.engine.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.InputError;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EvaluatorTest {
    private static final ZoneId UTC = ZoneOffset.UTC;

    private final SimpleStep lenient = new SimpleStep(1, true, false);
    private final SimpleStep strict = new SimpleStep(1, true, false).strictly();

    @Test
    void decimalsThatShareAColumnShareAScale() {
        assertThat(evaluate("(array ?INTEGER null 2.5)", strict, "1")).containsExactly("{1.0,NULL,2.5}");
        assertThat(evaluate("(coalesce ?DECIMAL_3_2 '1.254')", strict, "1.25", "NULL"))
                .containsExactly("1.250", "1.254");
    }

    @Test
    void onlyTheFailingSubexpressionIsNull() {
        assertThat(evaluate("(coalesce (/ ?INTEGER ?INTEGER) -1)", lenient, "6 2", "7 0", "NULL 0"))
                .containsExactly("3", "-1", "-1");
        assertThat(lenient.errors()).containsExactly(new InputError("operator /", null, "division by zero", "7, 0"));
    }

    @Test
    void aBadCastNamesItsText() {
        assertThat(evaluate("(INTEGER ?VARCHAR)", lenient, "12", "twelve", "99999999999"))
                .containsExactly("12", null, null);
        assertThat(lenient.errors())
                .extracting(InputError::reason)
                .containsExactly(
                        "invalid input for INTEGER: \"twelve\"", "value \"99999999999\" is out of range for INTEGER");
    }

    @Test
    void aStrictStepThrows() {
        assertThatThrownBy(() -> evaluate("(greatest 1 (/ 1 ?INTEGER))", strict, "1", "0"))
                .isInstanceOfSatisfying(
                        FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.DIVISION_BY_ZERO));
    }

    @Test
    void aRowThatIsTakenAwayFailsAlikeButIsNotReportedAgain() {
        Term term = Term.parse("(/ 1 ?INTEGER)");
        assertThat(term.evaluate(rows(term, "0", "1").negate(), UTC, lenient)).containsExactly(null, "1");
        assertThat(lenient.errors()).isEmpty();
    }

    @Test
    void aConstantThatFailsDoesSoForEachRowThatReachesIt() {
        assertThat(evaluate("(case ?BOOLEAN (/ 1 0) 5)", lenient, "t", "f", "t"))
                .containsExactly(null, "5", null);
        assertThat(lenient.errors()).hasSize(2);
    }

    @Test
    void aBranchThatIsNotTakenNeverFails() {
        assertThat(evaluate(
                        "(case ?BOOLEAN (/ 8 ?INTEGER) (> (/ 8 ?INTEGER) 1) 1 (/ 8 ?INTEGER))",
                        strict,
                        "t 2 0 0",
                        "f 0 1 0",
                        "NULL 0 8 4"))
                .containsExactly("4", "1", "2");
        assertThat(evaluate("(coalesce ?INTEGER (INTEGER ?VARCHAR) (/ 1 0))", strict, "1 x", "NULL 2"))
                .containsExactly("1", "2");
        assertThat(evaluate("(and ?BOOLEAN (> (/ 1 ?INTEGER) 0))", strict, "f 0", "t 1", "NULL -1"))
                .containsExactly("f", "t", "f");
        assertThat(evaluate("(or ?BOOLEAN (> (/ 1 ?INTEGER) 0))", strict, "t 0", "f -1", "NULL -1"))
                .containsExactly("t", "f", null);
        assertThat(evaluate(
                        "(case ?BOOLEAN (concat (case ?BOOLEAN (array (/ 1 ?INTEGER)))))",
                        strict,
                        "f t 0",
                        "t f 0",
                        "t t 1"))
                .containsExactly(null, "", "{1}");
    }

    @Test
    void aFailureLeavesTheInputAndOtherExpressionsAlone() {
        Term term = Term.parse("(/ 1 ?INTEGER)");
        Delta input = rows(term, "NULL", "0");
        List<Column> results = Evaluator.compile(
                        List.of(term.expression(), new Expression.ColumnRef(0, Type.INTEGER)), UTC)
                .evaluate(input, lenient);
        assertThat(JavaValues.row(List.of(Type.INTEGER, Type.INTEGER), results, 1))
                .containsExactly(null, 0L);
    }

    @Test
    void aNestedValueFailsWholeAndLeavesNothingBehind() {
        assertThat(evaluate("(SMALLINT[] ?INTEGER[])", lenient, "{1,40000}", "{2,NULL}", "NULL"))
                .containsExactly(null, "{2,NULL}", null);
        assertThat(lenient.errors()).extracting(InputError::payload).containsExactly("{1,40000}");
    }

    @Test
    void aPatternOrUnitMayDifferFromRowToRow() {
        assertThat(evaluate(
                        "(date_trunc ?VARCHAR (TIMESTAMP '2024-05-17 10:30'))",
                        lenient,
                        "year",
                        "fortnight",
                        "fortnight",
                        "hour"))
                .containsExactly("2024-01-01 00:00:00", null, null, "2024-05-17 10:00:00");
        assertThat(evaluate("(extract ?VARCHAR (TIME '10:30:01.5'))", strict, "hour", "second"))
                .containsExactly("10.000000", "1.500000");
        assertThat(evaluate("(like '5%' ?VARCHAR ?VARCHAR)", strict, "5!% !", "5!% #", "5#% #"))
                .containsExactly("t", "f", "t");
    }

    @Test
    void aTextCannotGrowWithoutBound() {
        assertThat(evaluate("(length (repeat 'ab' ?BIGINT))", lenient, "3", "2000000000", "9223372036854775807"))
                .containsExactly("6", null, null);
        assertThat(lenient.errors().get(0).reason()).contains("16 MiB");
    }

    @Test
    void aConditionTriesEachTermOnlyOnTheRowsThatAreLeft() {
        Term term = Term.parse("(and ?BOOLEAN (> (/ 4 ?INTEGER) 1))");
        Delta input = rows(term, "t 1", "f 0", "NULL 0", "t 4", "t NULL", "t 2");
        Condition condition = Evaluator.predicate(term.expression(), UTC);
        int[] passed = new int[input.size()];
        assertThat(condition.select(input, strict, passed)).isEqualTo(2);
        assertThat(passed).startsWith(0, 5);
        assertThat(JavaValues.weights(
                        List.of(Type.BOOLEAN, Type.INTEGER), List.of(condition.filter(input.negate(), strict))))
                .isEqualTo(Map.of(List.of(true, 1L), -1L, List.of(true, 2L), -1L));
    }

    @Test
    void anEvaluatorServesBatchesOfAnySize() {
        Evaluator evaluator = Evaluator.compile(
                List.of(
                        Term.parse("(|| 'n' (+ 1 2))").expression(),
                        Term.parse("(random)").expression()),
                UTC);
        for (int size : new int[] {3, 0, 5000, 1}) {
            List<Column> columns = evaluator.evaluate(Delta.inserts(size, List.of()), strict);
            assertThat(columns).extracting(Column::size).containsOnly(size);
            assertThat(IntStream.range(0, size).mapToObj(((BytesColumn) columns.get(0))::string))
                    .allMatch("n3"::equals);
            assertThat(Arrays.stream(((DoubleColumn) columns.get(1)).values())
                            .distinct()
                            .count())
                    .isEqualTo(size);
        }
    }

    @Test
    void theClockIsTheStepsInThePlansZone() {
        ZoneId zone = ZoneId.of("America/Los_Angeles");
        Instant now = Instant.EPOCH.plusNanos(1000 * strict.clockMicros());
        Term term = Term.parse("(row (now) (current_date) (localtimestamp))");
        Column row = Evaluator.compile(List.of(term.expression()), zone)
                .evaluate(Delta.inserts(1, List.of()), strict)
                .get(0);
        assertThat(JavaValues.get(term.expression().type(), row, 0))
                .isEqualTo(List.of(now, LocalDate.ofInstant(now, zone), LocalDateTime.ofInstant(now, zone)));
    }

    @Test
    void onlyADeterministicConstantThatDoesNotFailIsFolded() {
        assertThat(Evaluator.fold(Term.parse("(+ 1 (* 2 1.5))").expression(), UTC)
                        .map(Expression.Literal::text))
                .contains("4.0");
        for (String call : List.of("(+ 1 ?INTEGER)", "(+ 1 (random))", "(DATE (now))", "(/ 1 0)")) {
            assertThat(Evaluator.fold(Term.parse(call).expression(), UTC))
                    .as(call)
                    .isEmpty();
        }
    }

    @Test
    void fieldsAndMapValuesAreFoundByName() {
        Type map = Type.map(Type.VARCHAR, Type.INTEGER);
        Type struct = Type.struct(List.of(new Field("id", Type.INTEGER), new Field("tags", map)));
        Expression tags = Functions.call(
                "field", List.of(new Expression.ColumnRef(0, struct), new Expression.Literal("tags", Type.VARCHAR)));
        Expression value =
                Functions.call("element", List.of(tags, new Expression.Literal("b", Type.VARCHAR)), Set.of(1));
        Term term = new Term(value, "", List.of(new Term.Input(struct, "")));
        assertThat(term.evaluate(rows(term, "(1,\"{a:1,b:2}\")", "(2,{a:1})", "(3,)", "NULL"), UTC, strict))
                .containsExactly("2", null, null, null);
    }

    private static List<String> evaluate(String call, Step step, String... rows) {
        Term term = Term.parse(call);
        return term.evaluate(rows(term, rows), UTC, step);
    }

    private static Delta rows(Term term, String... rows) {
        return term.delta(
                Arrays.stream(rows)
                        .map(row -> Splitter.on(' ')
                                .splitToStream(row)
                                .map(value -> value.equals("NULL") ? null : value)
                                .toList())
                        .toList(),
                UTC);
    }

    @Test
    void timesInOneSecondAreWrittenAlikeUnlessThePatternShowsMore() {
        List<List<String>> rows = Stream.of("00:00:00.1", null, "00:00:00.2", "00:00:00.9", "00:00:01")
                .map(time -> Collections.singletonList(time == null ? null : "1970-01-01 " + time))
                .toList();
        Function<String, List<String>> written = pattern -> {
            Term term = Term.parse("(to_char ?TIMESTAMP '" + pattern + "')");
            return term.evaluate(term.delta(rows, ZoneOffset.UTC), ZoneOffset.UTC, new SimpleStep(1, true, false));
        };
        assertThat(written.apply("SS")).containsExactly("00", null, "00", "00", "01");
        assertThat(written.apply("MS")).containsExactly("100", null, "200", "900", "000");
    }
}
