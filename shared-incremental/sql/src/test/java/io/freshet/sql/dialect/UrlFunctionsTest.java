package io.freshet.sql.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class UrlFunctionsTest {
    @Test
    void theEngineFindsThemByTheNamesThatStoredPlansHold() {
        assertThat(call("trino.url_part", "host")).contains("a.example");
        assertThat(call("trino.url_parameter", "q")).contains("x y");
    }

    private static Optional<String> call(String function, String argument) {
        List<Expression> arguments = List.of(
                new Expression.Literal("https://a.example/p?q=x%20y", Type.VARCHAR),
                new Expression.Literal(argument, Type.VARCHAR));
        return Evaluator.fold(new Expression.Call(function, arguments, Type.VARCHAR), ZoneOffset.UTC)
                .map(Expression.Literal::text);
    }
}
