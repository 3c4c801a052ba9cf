package io.freshet.engine.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.Expression;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The corners in which PostgreSQL differs from other systems, against answers recorded from it. */
class PostgresAnswersTest {
    private static final ZoneId ZONE = ZoneId.of("America/New_York");

    static Stream<Arguments> answers() throws IOException {
        return Resources.readLines(Resources.getResource(PostgresAnswersTest.class, "postgres-answers.txt"), UTF_8)
                .stream()
                .filter(line -> line.startsWith("("))
                .map(line -> Splitter.on(" => ").splitToList(line))
                .map(parts -> Arguments.of(parts.get(0), parts.get(1).replaceAll("^'(.*)'$", "$1")));
    }

    @ParameterizedTest
    @MethodSource("answers")
    void givesWhatPostgresGave(String call, String answer) {
        if (answer.equals("ERROR")) {
            assertThatThrownBy(() -> evaluate(Term.parse(call))).isInstanceOf(FreshetException.class);
            return;
        }
        Term term = Term.parse(call);
        assertThat(evaluate(term)).isEqualTo(answer);
        Expression folded = Evaluator.fold(term.expression(), ZONE).orElseThrow();
        assertThat(evaluate(new Term(folded, "", List.of())))
                .as("after folding")
                .isEqualTo(answer);
    }

    private static String evaluate(Term term) {
        Step step = new SimpleStep(1, true, false).strictly();
        return Objects.toString(
                term.evaluate(Delta.inserts(1, List.of()), ZONE, step).get(0), "NULL");
    }
}
