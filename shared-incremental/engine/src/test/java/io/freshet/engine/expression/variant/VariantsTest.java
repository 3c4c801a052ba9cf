package io.freshet.engine.expression.variant;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VariantsTest {
    private static final Expression DIVISOR = new Expression.ColumnRef(0, Type.INTEGER);
    private static final Expression TEN = new Expression.Literal("10", Type.INTEGER);
    private static final Expression QUOTIENT = Functions.call("/", List.of(TEN, DIVISOR));

    @Test
    void noNameThatAStoredPlanMayHoldIsLost() throws IOException {
        assertThat(Functions.variantNames())
                .containsExactlyInAnyOrderElementsOf(
                        Resources.readLines(Resources.getResource("variant-names.txt"), UTF_8));
    }

    @Test
    void aQuietCallHidesOnlyItsOwnFailure() {
        SimpleStep step = new SimpleStep(1, true, false);
        assertThat(evaluate(new Expression.Call(Functions.TRY + "/", List.of(TEN, DIVISOR), Type.INTEGER), step))
                .containsExactly(null, 5L);
        assertThat(step.errors()).isEmpty();
        assertThat(evaluate(new Expression.Call(Functions.TRY + "/", List.of(QUOTIENT, DIVISOR), Type.INTEGER), step))
                .containsExactly(null, 2L);
        assertThat(step.errors()).hasSize(1);
    }

    @Test
    void trinosTryIsNullIfAnyPartFails() {
        Expression whole = new Expression.Call(
                "trino.try", List.of(Functions.call("coalesce", List.of(QUOTIENT, TEN))), Type.INTEGER);
        assertThat(evaluate(whole, new SimpleStep(1, true, false).strictly())).containsExactly(null, 5L);
    }

    private static List<Object> evaluate(Expression expression, Step step) {
        Delta input = JavaValues.inserts(List.of(Type.INTEGER), List.of(List.of(0), List.of(2)));
        Column result = Evaluator.compile(List.of(expression), ZoneOffset.UTC)
                .evaluate(input, step)
                .get(0);
        return IntStream.range(0, input.size())
                .mapToObj(row -> JavaValues.get(expression.type(), result, row))
                .toList();
    }
}
