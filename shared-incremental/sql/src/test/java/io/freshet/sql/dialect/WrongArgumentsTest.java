package io.freshet.sql.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import io.freshet.sql.Dialect;
import io.freshet.sql.QueryContext;
import io.freshet.sql.syntax.WrittenType;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whatever a function of Trino's or Spark's is given, it is refused or computed, and no row's value stops a view. */
class WrongArgumentsTest {
    private static final ZoneId ZONE = ZoneId.of("Europe/Paris");
    private static final Map<Type, List<String>> VALUES = ImmutableMap.<Type, List<String>>builder()
            .put(Type.BOOLEAN, List.of("t", "f"))
            .put(Type.INTEGER, List.of("0", "-2147483648", "2147483647", "2"))
            .put(Type.BIGINT, List.of("-1", "9223372036854775807", "-9223372036854775808"))
            .put(Type.decimal(38, 38), List.of("0", "-0." + "9".repeat(38)))
            .put(Type.decimal(38, 0), List.of("1", "9".repeat(38)))
            .put(Type.DOUBLE, List.of("NaN", "-1e308", "5e-324"))
            .put(
                    Type.VARCHAR,
                    List.of("", "day", "(", "%", "\\", "$1", "'", "1e999999999", "%Y%", "$.a", "UTC", "yyyy"))
            .put(Type.VARBINARY, List.of("\\x", "\\xff"))
            .put(Type.DATE, List.of("4713-01-01 BC", "294246-12-31"))
            .put(Type.TIMESTAMP, List.of("4713-01-01 00:00:00 BC", "294246-12-31 23:59:59.999999"))
            .put(Type.TIMESTAMPTZ, List.of("4713-01-01 00:00:00+00 BC", "294246-12-31 23:59:59.999999+00"))
            .put(Type.INTERVAL, List.of("178000000 years", "-2000000000 hours"))
            .put(Type.array(Type.INTEGER), List.of("{}", "{NULL,1}"))
            .buildOrThrow();
    private static final List<Type> TYPES = List.copyOf(VALUES.keySet());
    private static final int ROWS = 12;
    private static final List<String> OPERATORS =
            List.of("+", "-", "*", "/", "%", "=", "<", "in", "negate", "element", "like", "array", "timezone");

    private final Random random = new Random(3);

    @ParameterizedTest
    @EnumSource(names = {"TRINO", "SPARK", "SPARK_ANSI"})
    void callsFailOnlyByRefusalOrRowByRow(Dialect dialect) {
        DialectRules rules = DialectRules.of(QueryContext.of(dialect, "public", ZONE));
        Delta rows = Delta.inserts(ROWS, TYPES.stream().map(this::column).toList());
        Map<String, Function<List<Term>, Term>> calls = new TreeMap<>();
        rules.functionNames().forEach(name -> calls.put(name, arguments -> rules.function(name, arguments)));
        Iterables.concat(OPERATORS, rules.infixOperators())
                .forEach(name -> calls.put(name, arguments -> rules.operator(name, arguments)));
        TYPES.forEach(type -> calls.put(
                "cast to " + type, arguments -> rules.cast(arguments.get(0), new WrittenType(type, null), false)));
        Map<String, String> faults = new TreeMap<>();
        int computed = 0;
        for (Map.Entry<String, Function<List<Term>, Term>> call : calls.entrySet()) {
            for (int trial = 0; trial < 400; trial++) {
                List<Term> arguments = Stream.generate(this::argument)
                        .limit(1 + random.nextInt(3))
                        .toList();
                Term result = null;
                try {
                    result = call.getValue().apply(arguments);
                    Evaluator.compile(List.of(result.expression()), ZONE)
                            .evaluate(rows, new SimpleStep(1, true, false));
                    computed++;
                } catch (RuntimeException e) {
                    if (result != null || !(e instanceof FreshetException)) {
                        faults.put(call.getKey(), Terms.expressions(arguments) + ": " + e);
                    }
                }
            }
        }
        assertThat(faults).isEmpty();
        assertThat(computed).isGreaterThan(3000);
    }

    private Term argument() {
        int index = random.nextInt(3) == 0 ? TYPES.indexOf(Type.VARCHAR) : random.nextInt(TYPES.size());
        Type type = TYPES.get(index);
        return switch (random.nextInt(10)) {
            case 0 -> Term.NULL;
            case 1, 2, 3, 4 -> Term.of(literal(type));
            default -> Term.of(new Expression.ColumnRef(index, type));
        };
    }

    private Column column(Type type) {
        return TextForms.column(
                type, Stream.generate(() -> literal(type)).limit(ROWS).toList(), ZONE);
    }

    private Expression.Literal literal(Type type) {
        return new Expression.Literal(
                VALUES.get(type).get(random.nextInt(VALUES.get(type).size())), type);
    }
}
