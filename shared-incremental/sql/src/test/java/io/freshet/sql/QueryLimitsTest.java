package io.freshet.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.sql.statement.Statement;
import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueryLimitsTest {
    private Database database;

    @BeforeEach
    void load(@TempDir Path scratch) {
        database = new Database(scratch);
        database.execute("CREATE TABLE t (k INT)");
        database.execute("INSERT INTO t VALUES (1)");
    }

    @Test
    void aJoinTakes64Inputs() {
        IntFunction<String> join =
                inputs -> "SELECT count(*) FROM t " + repeat(inputs - 1, " ", i -> "JOIN t t" + i + " USING (k)");
        assertThat(database.query(join.apply(64))).hasToString("[[1]]");
        assertRefused(join.apply(65), "64 inputs to a join");
        assertRefused(join.apply(5000), "64 inputs to a join");
        assertRefused(
                "WITH w AS (SELECT 1 FROM " + repeat(40, ", ", i -> "t t" + i) + ") SELECT 1 FROM w, w v",
                "the limit is 64");
    }

    @Test
    void aResultTakes4096Columns() {
        IntFunction<String> select = columns -> "SELECT " + repeat(columns, ", ", i -> "k + " + i) + " FROM t";
        assertThat(database.query(select.apply(4096)).get(0)).hasSize(4096).endsWith("4096");
        assertRefused(select.apply(4097), "4,096 columns");
        assertRefused("SELECT *, * FROM (" + select.apply(3000) + ") w", "4,096 columns");
    }

    @Test
    void queriesAndCallsNest200Deep() {
        IntFunction<String> queries =
                depth -> "SELECT k + 1 AS k FROM (".repeat(depth) + "TABLE t" + ") s WHERE k > 0".repeat(depth);
        IntFunction<String> calls = depth -> "SELECT " + "abs(1 + ".repeat(depth) + "k" + ")".repeat(depth) + " FROM t";
        assertThat(database.query(queries.apply(200))).hasToString("[[201]]");
        assertThat(database.query(calls.apply(200))).hasToString("[[201]]");
        assertRefused(queries.apply(201), "200 levels of nesting");
        assertRefused(calls.apply(201), "200 levels of nesting");
    }

    @Test
    void longListsAreNotNesting() {
        assertThat(database.query("SELECT k FROM t WHERE " + repeat(3000, " OR ", i -> "k = " + i)))
                .hasSize(1);
        assertThat(database.query("SELECT k FROM t WHERE " + repeat(3000, " AND ", i -> "k > -" + i)))
                .hasSize(1);
        assertThat(database.query("SELECT k FROM t WHERE k IN (" + repeat(20_000, ", ", Integer::toString) + ")"))
                .hasSize(1);
        assertThat(database.query(repeat(2000, " UNION ALL ", i -> "SELECT " + i)))
                .hasSize(2000);
    }

    @Test
    void shortTextsThatStandForVastPlansAreRefused() {
        assertRefused("SELECT " + repeat(5000, " + ", i -> "k") + " FROM t", "levels of nesting");
        assertRefused(
                "WITH w0 AS (TABLE t), "
                        + repeat(2000, ", ", i -> "w%d AS (SELECT k + 1 AS k FROM w%d)".formatted(i + 1, i))
                        + " TABLE w2000",
                "levels of nesting");
        assertRefused(
                "WITH w0 AS (TABLE t), "
                        + repeat(50, ", ", i -> "w%d AS (TABLE w%d UNION ALL TABLE w%d)".formatted(i + 1, i, i))
                        + " TABLE w50",
                "inputs to a query");
        assertRefused(
                "SELECT " + "(".repeat(50) + "(k > 0)" + " BETWEEN false AND true)".repeat(50) + " FROM t",
                "terms in an expression");
        assertRefused(
                "SELECT " + "CASE ".repeat(50) + "k" + " WHEN 1 THEN 1 WHEN 2 THEN 2 END".repeat(50) + " FROM t",
                "terms in an expression");
    }

    @Test
    void tenThousandRowsOfValuesAreOneNode() {
        database.execute(
                "CREATE TABLE wide (id BIGINT, name VARCHAR, price DECIMAL(12,2), weight DOUBLE PRECISION, at TIMESTAMPTZ)");
        String sql = "INSERT INTO wide VALUES "
                + repeat(10_000, ", ", i -> "(%d, 'n%d', %d.5, -0.%d, '2025-01-01 00:00:00+00')".formatted(i, i, i, i));
        Statement.Insert insert = (Statement.Insert) Database.parse(sql);
        PlanNode root = database.planner()
                .insert(insert, database.table(insert.table()))
                .plan()
                .root();
        assertThat(root)
                .isInstanceOfSatisfying(
                        PlanNode.Values.class,
                        values -> assertThat(values.rows()).hasSize(10_000));
        database.execute(sql);
        assertThat(database.query("SELECT sum(id), sum(price) FROM wide")).hasToString("[[49995000, 50000000.00]]");
    }

    @Test
    void rowsThatDifferOnlyInTheirConstantsShareOneExpression() {
        String values = "VALUES " + repeat(10_000, ", ", i -> "(now() - INTERVAL '%d' SECOND)".formatted(i));
        assertThat(database.select(values).plan().root())
                .isInstanceOfSatisfying(
                        PlanNode.Project.class,
                        project -> assertThat(
                                        ((Expression.Call) project.expressions().get(0)).function())
                                .isEqualTo("-"));
        assertThat(database.query("SELECT max(t) - min(t) FROM (" + values + ") v (t)"))
                .hasToString("[[02:46:39]]");
    }

    private void assertRefused(String query, String limit) {
        assertThatThrownBy(() -> database.select(query))
                .isInstanceOfSatisfying(
                        FreshetException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED))
                .hasMessageStartingWith("line 1, column ")
                .hasMessageContaining(limit);
    }

    private static String repeat(int count, String separator, IntFunction<String> part) {
        return IntStream.range(0, count).mapToObj(part).collect(Collectors.joining(separator));
    }
}
