package io.freshet.engine.aggregate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.type.Type;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Feeds random insertions and retractions to the operator, and compares each step's result with DuckDB's. */
class AggregatesAgainstDuckDbTest {
    private static final List<String> COLUMNS = List.of("k", "s", "b", "i", "l", "d", "f");
    private static final List<Type> TYPES = List.of(
            Type.INTEGER, Type.VARCHAR, Type.BOOLEAN, Type.SMALLINT, Type.BIGINT, Type.decimal(12, 2), Type.DOUBLE);

    /** Each call, with SQL that spells out how it breaks ties. */
    private static final Map<AggregateCall, String> CALLS = ImmutableMap.<AggregateCall, String>builder()
            .put(call("bool_and", "b", ""), "bool_and(b)")
            .put(call("bool_or", "b", ""), "bool_or(b)")
            .put(call("bit_and", "i", ""), "bit_and(i)")
            .put(call("bit_or", "l", ""), "bit_or(l)")
            .put(call("bit_xor", "i", ""), "bit_xor(i)")
            .put(distinct(call("bit_xor", "i", "")), "bit_xor(DISTINCT i)")
            .put(call("var_pop", "i", ""), "var_pop(i)")
            .put(call("variance", "d", ""), "var_samp(d)")
            .put(call("stddev", "f", ""), "stddev_samp(f)")
            .put(distinct(call("stddev_pop", "i", "")), "stddev_pop(DISTINCT i)")
            .put(call("min_by", "si", ""), "first(s ORDER BY i, s) FILTER (i IS NOT NULL)")
            .put(call("max_by", "fs", ""), "first(f ORDER BY s DESC, f) FILTER (s IS NOT NULL)")
            .put(call("arg_max", "si", ""), "first(s ORDER BY i DESC, s) FILTER (i IS NOT NULL AND s IS NOT NULL)")
            .put(call("first_value", "s", "Ib"), "first(s ORDER BY i DESC NULLS FIRST, b, s)")
            .put(call("last_value", "l", "s"), "last(l ORDER BY s, l)")
            .put(call("any_value", "s", ""), "min(s)")
            .put(call("array_agg", "i", ""), "list(i ORDER BY i)")
            .put(call("array_agg", "s", "Ib"), "list(s ORDER BY i DESC NULLS FIRST, b, s)")
            .put(distinct(call("array_agg", "s", "S")), "list(DISTINCT s ORDER BY s DESC NULLS FIRST)")
            .put(
                    call("string_agg", "ss", "i"),
                    "substr(string_agg(s || s, '' ORDER BY i, s), length(first(s ORDER BY i, s) FILTER (s IS NOT NULL)) + 1)")
            .put(call("approx_count_distinct", "i", ""), "count(DISTINCT i)")
            .buildOrThrow();

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"false, 65536, 1000000000", "false, 1, 1", "true, 1, 1000000000"})
    void equalsDuckDbAfterEveryStep(boolean appendOnly, int groupsInHand, long memory) throws SQLException {
        PlanNode.Aggregate node = RunningAggregate.node(TYPES, List.of(0), List.copyOf(CALLS.keySet()), appendOnly);
        Random random = new Random(groupsInHand + memory);
        List<List<Object>> live = new ArrayList<>();
        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                RunningAggregate running =
                        new RunningAggregate(node, new Scratch(new MemoryBudget(memory), directory), groupsInHand)) {
            for (int step = 0; step < 25; step++) {
                running.run(
                        running.nextStep(),
                        AggregateOracleTest.changes(random, live, appendOnly, TYPES, () -> row(random)));
                assertThat(running.result().keySet().stream().map(AggregatesAgainstDuckDbTest::plain))
                        .as("step %d", step)
                        .containsExactlyInAnyOrderElementsOf(answers(duck, live));
                if (step % 7 == 6) {
                    running.restart();
                }
            }
        }
    }

    @Test
    void estimatesDistinctValuesCloselyAndForgetsRetractedOnes() {
        PlanNode.Aggregate node = RunningAggregate.node(
                TYPES.subList(4, 5),
                List.of(),
                List.of(new AggregateCall("approx_count_distinct", List.of(0), false, null, Type.BIGINT)),
                false);
        try (RunningAggregate running =
                new RunningAggregate(node, new Scratch(new MemoryBudget(1 << 30), directory), 16)) {
            long few = estimateAfter(running, 0, 20_000, 1);
            assertThat(few).isCloseTo(20_000, Percentage.withPercentage(1.5));
            assertThat(estimateAfter(running, 20_000, 300_000, 1)).isCloseTo(300_000, Percentage.withPercentage(1.5));
            assertThat(estimateAfter(running, 20_000, 300_000, -1)).isEqualTo(few);
            assertThat(estimateAfter(running, 0, 20_000, -1)).isZero();
        }
    }

    @Test
    void refusesAListPastItsLimit() {
        PlanNode.Aggregate node = RunningAggregate.node(
                TYPES.subList(4, 5),
                List.of(),
                List.of(new AggregateCall("array_agg", List.of(0), false, null, Type.array(Type.BIGINT))),
                false);
        try (RunningAggregate running =
                new RunningAggregate(node, new Scratch(new MemoryBudget(1 << 30), directory), 16)) {
            assertThatThrownBy(() -> running.run(running.nextStep().strictly(), List.of(range(0, 1, 1L << 40))))
                    .hasMessageContaining("the result of array_agg is out of range");
        }
    }

    private static long estimateAfter(RunningAggregate running, int from, int to, long weight) {
        running.run(running.nextStep(), List.of(range(from, to, weight)));
        return (Long) Iterables.getOnlyElement(running.result().keySet()).get(0);
    }

    private static Delta range(int from, int to, long weight) {
        long[] weights = new long[to - from];
        Arrays.fill(weights, weight);
        return new Delta(
                weights.length,
                List.of(new LongColumn(
                        weights.length, null, LongStream.range(from, to).toArray())),
                weights);
    }

    /** Columns are named by letters; a capital in the order means descending. */
    private static AggregateCall call(String function, String arguments, String order) {
        List<Integer> columns = arguments
                .chars()
                .mapToObj(letter -> COLUMNS.indexOf(Character.toString(letter)))
                .toList();
        List<SortKey> keys = order.chars()
                .mapToObj(letter -> new SortKey(
                        COLUMNS.indexOf(Character.toString(Character.toLowerCase(letter))),
                        Character.isUpperCase(letter),
                        Character.isUpperCase(letter)))
                .toList();
        return new AggregateCall(
                function,
                columns,
                false,
                null,
                RunningAggregate.call(TYPES, function, columns, false, null).type(),
                keys);
    }

    private static AggregateCall distinct(AggregateCall call) {
        return new AggregateCall(call.function(), call.arguments(), true, null, call.type(), call.order());
    }

    private static List<Object> row(Random random) {
        List<Object> row = Arrays.asList(
                (long) random.nextInt(4),
                List.of("", "a", "ab", "é", "z").get(random.nextInt(5)),
                random.nextInt(4) > 0,
                (long) random.nextInt(-6, 6),
                random.nextLong(),
                BigDecimal.valueOf(random.nextInt(-500, 500), 2),
                random.nextGaussian());
        row.replaceAll(value -> random.nextInt(6) == 0 ? null : value);
        return row;
    }

    private static List<Object> answers(Connection duck, List<List<Object>> live) throws SQLException {
        List<Object> answers = new ArrayList<>();
        try (Statement statement = duck.createStatement()) {
            statement.execute(
                    "CREATE OR REPLACE TABLE t (k INT, s TEXT, b BOOL, i SMALLINT, l BIGINT, d DECIMAL(12,2), f DOUBLE)");
            try (PreparedStatement insert = duck.prepareStatement("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?, ?)")) {
                for (List<Object> row : live) {
                    for (int column = 0; column < row.size(); column++) {
                        insert.setObject(column + 1, row.get(column));
                    }
                    insert.execute();
                }
            }
            try (ResultSet rows =
                    statement.executeQuery("SELECT k, " + String.join(", ", CALLS.values()) + " FROM t GROUP BY k")) {
                while (rows.next()) {
                    List<Object> row = new ArrayList<>();
                    for (int column = 0; column <= CALLS.size(); column++) {
                        Object value = rows.getObject(column + 1);
                        row.add(
                                value instanceof java.sql.Array array
                                        ? Arrays.asList((Object[]) array.getArray())
                                        : value);
                    }
                    answers.add(plain(row));
                }
            }
        }
        return answers;
    }

    /** DuckDB's variance is rounded at each row, so only its first digits count. */
    private static Object plain(Object value) {
        if (value instanceof List<?> list) {
            return list.stream().map(AggregatesAgainstDuckDbTest::plain).toList();
        }
        return value instanceof Double number
                ? (Object) number.floatValue()
                : value instanceof Number number ? (Object) number.longValue() : value;
    }
}
