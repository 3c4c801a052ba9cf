package io.freshet.engine.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.aggregate.AggregateFunctions;
import io.freshet.engine.data.WeightedRow;
import io.freshet.engine.operator.RandomChanges;
import io.freshet.engine.operator.RunningOperation;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.type.Type;
import io.freshet.engine.window.Frame.Edge;
import io.freshet.engine.window.Frame.Side;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows are an id, a key, an order and a value. */
class WindowDuckDbTest {
    @TempDir
    Path directory;

    @Test
    void rangeFramesOverEveryOrderTypeEqualDuckDb() throws SQLException {
        Random random = new Random(1);
        range(random, Type.INTEGER, "3", Type.BIGINT, () -> (long) random.nextInt(40) - 20);
        range(
                random,
                Type.decimal(9, 2),
                "0.25",
                Type.decimal(3, 2),
                () -> BigDecimal.valueOf(random.nextInt(60) * 5L - 100, 2));
        range(
                random,
                Type.decimal(38, 10),
                "2",
                Type.INTEGER,
                () -> BigDecimal.valueOf(random.nextInt(60) * 5L - 100, 1).setScale(10));
        range(random, Type.DOUBLE, "1.5", Type.DOUBLE, () -> random.nextInt(80) / 4.0 - 10);
        range(
                random,
                Type.DATE,
                "1 month",
                Type.INTERVAL,
                () -> LocalDate.of(2024, 1, 1).plusDays(random.nextInt(150)));
        range(
                random,
                Type.DATE,
                "36 hours",
                Type.INTERVAL,
                () -> LocalDate.of(1969, 12, 20).plusDays(random.nextInt(30)));
        range(
                random,
                Type.TIMESTAMP,
                "1 day 2 hours",
                Type.INTERVAL,
                () -> LocalDateTime.of(2024, 1, 1, 0, 0).plusHours(random.nextInt(200)));
    }

    private void range(Random random, Type type, String offset, Type offsetType, Supplier<Object> order)
            throws SQLException {
        Edge before = new Edge(Side.PRECEDING, new Expression.Literal(offset, offsetType));
        Edge after = new Edge(Side.FOLLOWING, before.offset());
        String text = offsetType.equals(Type.INTERVAL) ? "INTERVAL '" + offset + "'" : offset;
        for (boolean descending : List.of(false, true)) {
            String over =
                    " OVER (PARTITION BY k ORDER BY o " + (descending ? "DESC" : "") + " NULLS LAST RANGE BETWEEN ";
            compare(
                    random,
                    type,
                    order,
                    List.of(new SortKey(0, descending, false)),
                    List.of(
                            aggregate("sum", new Frame(true, before, after, false)),
                            aggregate("max", new Frame(true, before, Edge.CURRENT_ROW, true)),
                            aggregate("count", new Frame(true, Edge.UNBOUNDED, before, false)),
                            aggregate("min", new Frame(true, after, Edge.UNBOUNDED, false))),
                    "sum(v)" + over + text + " PRECEDING AND " + text + " FOLLOWING), max(v)" + over + text
                            + " PRECEDING AND CURRENT ROW EXCLUDE CURRENT ROW), count(v)" + over
                            + "UNBOUNDED PRECEDING AND " + text
                            + " PRECEDING), min(v)" + over + text + " FOLLOWING AND UNBOUNDED FOLLOWING)",
                    5,
                    40,
                    RunningOperation.AMPLE);
        }
    }

    @Test
    void aPartitionLargerThanMemoryEqualsDuckDb() throws SQLException {
        Random random = new Random(2);
        Edge far = new Edge(Side.PRECEDING, new Expression.Literal("27000", Type.BIGINT));
        long spilled = compare(
                random,
                Type.BIGINT,
                () -> (long) random.nextInt(1000),
                List.of(new SortKey(0, false, false), new SortKey(2, false, false)),
                List.of(
                        new WindowCall("ntile", List.of(), 7, null, false, false, Frame.DEFAULT, Type.BIGINT),
                        new WindowCall("lead", List.of(1), 2, null, false, true, Frame.DEFAULT, Type.INTEGER),
                        aggregate("sum", new Frame(false, far, Edge.CURRENT_ROW, false))),
                "ntile(7) OVER (PARTITION BY k ORDER BY o, id), lead(v, 2 IGNORE NULLS) OVER (PARTITION BY k ORDER BY o, id), "
                        + "sum(v) OVER (PARTITION BY k ORDER BY o, id ROWS 27000 PRECEDING)",
                2,
                33_000,
                1 << 20);
        assertThat(spilled).isPositive();
    }

    private static WindowCall aggregate(String function, Frame frame) {
        return new WindowCall(
                function,
                List.of(1),
                0,
                null,
                false,
                false,
                frame,
                AggregateFunctions.resultType(function, List.of(Type.INTEGER)));
    }

    private long compare(
            Random random,
            Type type,
            Supplier<Object> order,
            List<SortKey> keys,
            List<WindowCall> calls,
            String sql,
            int steps,
            int firstRows,
            long budget)
            throws SQLException {
        List<Type> types = List.of(Type.BIGINT, Type.BIGINT, type, Type.INTEGER);
        List<List<Object>> rows = new ArrayList<>();
        long id = 0;
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                java.sql.Statement duckDb = connection.createStatement();
                RunningOperation running = new RunningOperation(
                        new PlanNode.Operation(
                                new WindowFunctions(keys, calls),
                                RunningOperation.operand(types, List.of(1), List.of(2, 3, 0), false)),
                        3,
                        budget,
                        directory)) {
            duckDb.execute("CREATE TABLE t (id BIGINT, k BIGINT, o " + type + ", v INTEGER)");
            for (int step = 0; step < steps; step++) {
                List<WeightedRow> changes = new ArrayList<>();
                if (step > 0) {
                    changes.add(new WeightedRow(rows.remove(random.nextInt(rows.size())), -1));
                    duckDb.execute("DELETE FROM t WHERE id = "
                            + changes.get(0).values().get(0));
                }
                StringJoiner csv = new StringJoiner(";");
                for (int count = step == 0 ? firstRows : 2; count > 0; count--) {
                    List<Object> row = Arrays.asList(
                            id++,
                            random.nextInt(10) == 0 ? 1L : 0L,
                            random.nextInt(10) == 0 ? null : order.get(),
                            RandomChanges.number(random, 100));
                    rows.add(row);
                    changes.add(new WeightedRow(row, 1));
                    csv.add(row.stream().map(String::valueOf).collect(Collectors.joining(",")));
                }
                duckDb.execute(
                        "INSERT INTO t SELECT f[1], f[2], nullif(f[3], 'null'), nullif(f[4], 'null') FROM (SELECT split(unnest(split('"
                                + csv + "', ';')), ',') f)");
                List<List<Object>> actual = new ArrayList<>();
                running.step(changes).forEach((row, weight) -> {
                    assertThat(weight).isOne();
                    actual.add(Stream.concat(Stream.of(row.get(0)), row.stream().skip(types.size()))
                            .toList());
                });
                actual.sort(Comparator.comparing(row -> (Long) row.get(0)));
                assertThat(actual)
                        .as("step %d of %s over %s", step, sql, type)
                        .isEqualTo(read(duckDb, "SELECT id, " + sql + " FROM t ORDER BY id"));
                if (step % 4 == 0) {
                    running.restart(step % 8 == 0 ? 1 : 3);
                }
            }
            return running.spilledBytes();
        }
    }

    private static List<List<Object>> read(java.sql.Statement duckDb, String query) throws SQLException {
        List<List<Object>> rows = new ArrayList<>();
        try (ResultSet result = duckDb.executeQuery(query)) {
            int width = result.getMetaData().getColumnCount();
            while (result.next()) {
                List<Object> row = new ArrayList<>();
                for (int column = 1; column <= width; column++) {
                    row.add(result.getObject(column) instanceof Number number ? (Object) number.longValue() : null);
                }
                rows.add(row);
            }
        }
        return rows;
    }
}
