package io.freshet.engine.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.io.Resources;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.io.IOException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FunctionsTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            (+ ?SMALLINT ?INTEGER); INTEGER
            (+ ?REAL ?REAL); REAL
            (+ ?REAL ?INTEGER); DOUBLE PRECISION
            (* ?INTEGER 1.2); DECIMAL(12,1)
            (/ ?BIGINT 100.0); DECIMAL(36,16)
            (round ?DECIMAL_20_6 2); DECIMAL(17,2)
            (- ?DATE ?DATE); INTEGER
            (+ ?DATE ?INTERVAL); TIMESTAMP
            (- ?TIMESTAMPTZ ?DATE); INTERVAL
            (extract 'epoch' ?INTERVAL); DECIMAL(22,6)
            (case ?BOOLEAN null ?DATE); DATE
            (coalesce ?DECIMAL_5_4 ?INTEGER); DECIMAL(14,4)
            (array ?INTEGER[] ?BIGINT[]); BIGINT[][]
            """)
    void typesAResult(String call, String type) {
        assertThat(Term.parse(call).expression().type()).hasToString(type);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            (lenght ?VARCHAR); function lenght(VARCHAR) does not exist
            (lenght ?VARCHAR); did you mean "length"?
            (lower ?INTEGER); function lower(INTEGER) does not exist
            (= ?INTEGER ?VARCHAR); operator does not exist: INTEGER = VARCHAR
            (coalesce ?INTEGER ?DATE); COALESCE types cannot be matched: INTEGER, DATE
            (+ ?INTEGER 'abc'); invalid input for INTEGER: "abc"
            (DATE ?INTEGER); cannot cast INTEGER to DATE
            (date_trunc 'mnth' ?TIMESTAMP); did you mean "month"?
            (extract 'year' ?TIME); TIME has no field "year"
            (timezone 'Europe/Pari' ?TIMESTAMP); did you mean "Europe/Paris"?
            (to_char ?TIMESTAMP 'YYYY TZ'); not supported from "TZ"
            (field (row 1) 'f2'); field "f2" does not exist
            """)
    void refusesByName(String call, String message) {
        assertThatThrownBy(() -> Term.parse(call))
                .isInstanceOf(FreshetException.class)
                .hasMessageContaining(message);
    }

    @Test
    void anAssignmentReadsTextOnlyFromALiteral() {
        assertThat(Functions.assign(new Expression.Literal(" 07 ", Type.VARCHAR), Type.INTEGER))
                .isEqualTo(new Expression.Literal("7", Type.INTEGER));
        Type struct = Type.struct(List.of(new Field("day", Type.DATE), new Field("count", Type.BIGINT)));
        assertThat(Evaluator.fold(
                        Functions.assign(Term.parse("(row '2024-1-2' null)").expression(), struct), ZoneOffset.UTC))
                .contains(new Expression.Literal("(2024-01-02,)", struct));
        assertThatThrownBy(() -> Functions.assign(new Expression.ColumnRef(0, Type.VARCHAR), Type.INTEGER))
                .hasMessage("cannot assign VARCHAR to INTEGER; add a cast");
    }

    @Test
    void bothSidesOfAnEqualityGetOneTypeSoThatTheyCanBeJoinKeys() {
        Expression.Call equality =
                (Expression.Call) Term.parse("(= ?DECIMAL_12_2 ?BIGINT)").expression();
        assertThat(equality.arguments()).extracting(Expression::type).containsOnly(Type.decimal(21, 2));
    }

    @Test
    void onlyTheClockAndRandomAreNotDeterministic() {
        assertThat(Functions.names().stream().filter(name -> !Functions.isDeterministic(name)))
                .containsExactlyInAnyOrder(
                        "random", "now", "current_timestamp", "current_date", "localtimestamp", "localtime");
    }

    /** Every call is tried on every mix of up to three of these types, which finds a kernel that misreads its columns. */
    @Test
    void whateverIsTypedCanBeEvaluatedAndKeepsItsWordOnNulls() {
        List<Term.Input> inputs = Stream.of(
                        "BOOLEAN",
                        "INTEGER",
                        "REAL",
                        "DECIMAL_30_4",
                        "VARCHAR",
                        "DATE",
                        "TIMESTAMPTZ",
                        "INTERVAL",
                        "INTEGER[]",
                        "JSONB",
                        "VARCHAR[]")
                .map(name -> new Term.Input(Term.type(name), name.equals("INTEGER") ? "small" : ""))
                .toList();
        List<List<String>> rows = new Samples(5).rows(inputs, 12);
        Delta delta = new Term(null, "", inputs).delta(rows, ZoneOffset.UTC);
        List<Expression> columns = IntStream.range(0, inputs.size())
                .<Expression>mapToObj(index ->
                        new Expression.ColumnRef(index, inputs.get(index).type()))
                .toList();
        int accepted = 0;
        for (String name : Functions.names()) {
            for (int arity = 0; arity <= 3; arity++) {
                for (List<Expression> arguments : Lists.cartesianProduct(Collections.nCopies(arity, columns))) {
                    Operands operands = new Operands(arguments, Set.of());
                    if (Library.overloads(name).stream()
                            .map(overload -> overload.resolve(operands))
                            .anyMatch(signature -> signature != null && Resolver.accepts(signature, operands))) {
                        checkNulls(name, arguments, delta);
                        accepted++;
                    }
                }
            }
        }
        assertThat(accepted).isGreaterThan(1000);
    }

    @Test
    void noNameThatAStoredPlanMayHoldIsLost() throws IOException {
        String stored = Resources.toString(Resources.getResource(FunctionsTest.class, "stored-names.txt"), UTF_8);
        assertThat(Functions.names())
                .containsExactlyInAnyOrderElementsOf(
                        Splitter.onPattern("\\s+").omitEmptyStrings().split(stored));
    }

    private static void checkNulls(String name, List<Expression> arguments, Delta delta) {
        List<String> results = new Term(Functions.call(name, arguments), "", List.of())
                .evaluate(delta, ZoneId.of("Europe/Paris"), new SimpleStep(1, true, false));
        for (int row = 0; row < delta.size() && Functions.isStrict(name); row++) {
            for (Expression argument : arguments) {
                if (delta.column(((Expression.ColumnRef) argument).index()).isNull(row)) {
                    assertThat(results.get(row)).as("%s%s", name, arguments).isNull();
                }
            }
        }
    }
}
