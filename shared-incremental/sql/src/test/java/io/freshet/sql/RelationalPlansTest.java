package io.freshet.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.sql.rewrite.Expressions;
import io.freshet.sql.rewrite.PlanPrinter;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The operators that keep a view's work in proportion to its changes. */
class RelationalPlansTest {
    private Database database;

    @BeforeEach
    void load(@TempDir Path scratch) throws IOException {
        database = new Database(scratch);
        Database.script("tables.sql").forEach(database::execute);
        database.execute(
                "CREATE SOURCE e (k INT, x INT, ts TIMESTAMP) WITH (connector = 'file') FORMAT PLAIN ENCODE JSON");
    }

    /** A join is listed with the width of its key. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT x FROM a WHERE k IN (SELECT k FROM b)                                  | Join1 a Aggregate b
            SELECT x FROM a WHERE k IN (SELECT id FROM shop)                              | Join1 a shop
            SELECT x FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND y <> x) | Join1 a Aggregate b
            SELECT (SELECT count(*) FROM b WHERE b.k = a.k + 1) FROM a                    | Join1 a Aggregate b
            SELECT (SELECT town FROM shop WHERE id = k) FROM a                            | Join1 a shop
            SELECT x FROM a WHERE x > (SELECT avg(y) FROM b)                              | DynamicFilter Lanes a Lanes Aggregate b
            SELECT x FROM a WHERE x < ANY (SELECT y FROM b)                               | DynamicFilter Lanes a Lanes Aggregate b
            SELECT x FROM a WHERE x = (SELECT max(y) FROM b)                              | Join1 a Aggregate b
            SELECT y FROM a, LATERAL (SELECT y FROM b WHERE b.k = a.k LIMIT 2) t          | Join1 a TopN b
            SELECT v FROM a LEFT JOIN generate_series(k, x) v ON true                     | SetReturning a
            SELECT z FROM a JOIN c ON a.k IS NOT DISTINCT FROM c.k AND a.x = c.x          | Join2 a c
            SELECT y FROM a, b, c WHERE a.k = b.y AND a.k = c.k AND a.x = c.x             | Join1 Join2 a c b
            SELECT k FROM (SELECT k, rank() OVER (ORDER BY x) r FROM a) t WHERE r < 3     | TopN a
            SELECT k FROM (SELECT k, rank() OVER (ORDER BY x) r FROM a) t                 | a
            """)
    void readsEachInputOnceAndJoinsOnKeys(String query, String operators) {
        assertThat(Plan.nodes(database.view(query).root()).flatMap(RelationalPlansTest::name))
                .containsExactly(operators.split(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT sum(a.x), max(y) FROM a LEFT JOIN b ON a.k = b.k             | Aggregate Join1 Aggregate a Aggregate b
            SELECT town, avg(x) FROM a JOIN shop ON k = id GROUP BY town        | Aggregate Join1 Aggregate a shop
            SELECT sum(x + y) FROM a JOIN b ON a.k = b.k                        | Aggregate Join1 a b
            SELECT sum(10 / x) FROM a JOIN b ON a.k = b.k                       | Aggregate Join1 a b
            SELECT count(DISTINCT x) FROM a JOIN b ON a.k = b.k                 | Aggregate Join1 a b
            SELECT k, sum(x) FROM e GROUP BY k                                  | Aggregate PartialAggregate e
            SELECT k, count(DISTINCT x) FROM e GROUP BY k                       | Aggregate e
            SELECT max(x) FROM HOP(e, ts, INTERVAL '1' DAY, INTERVAL '7' DAY) GROUP BY window_start | Aggregate FixedWindows PartialAggregate FixedWindows e
            SELECT max(x) FROM SESSION(e, ts, INTERVAL '1' DAY, k) GROUP BY k, window_start | Aggregate SessionTotals PartialAggregate FixedWindows e
            SELECT x, (SELECT max(y) FROM b) FROM a                             | Join1 Lanes a Lanes Aggregate b
            SELECT x, y FROM a RIGHT JOIN (SELECT max(y) AS y FROM b) m ON x <> y | Join0 a Aggregate b
            SELECT x, y FROM a, b                                               | Join0 a b
            """)
    void aggregatesEarlyAndBroadcastsOnlyWhereThatIsSafe(String query, String operators) {
        readsEachInputOnceAndJoinsOnKeys(query, operators);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT k, min(x) AS low, max(x) AS high FROM a GROUP BY k            | 2
            SELECT a.k, x AS low, y AS high FROM a JOIN b ON a.x = b.k LIMIT 99  | 3
            SELECT k, min(x) AS low, max(x) AS high FROM a GROUP BY k HAVING count(*) > 1 | 2
            """)
    void aSubqueryUnderTwoReadersRunsOnce(String shared, int stages) {
        Plan plan = database.view("WITH w AS (" + shared + ") SELECT p.low, q.high FROM w p JOIN w q ON p.k = q.k + 1");
        assertThat(Plan.nodes(plan.root())
                        .filter(PlanNode.Stateful.class::isInstance)
                        .distinct())
                .hasSize(stages);
        assertThat(String.join("\n", PlanPrinter.print(plan, database))).contains("-> The result of stage");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SELECT md5(z) FROM c WHERE md5(z) > '8' OR k = 1                          | 1
            SELECT CASE WHEN k > 1 THEN md5(z) END FROM c WHERE x > 1 AND md5(z) > '8' | 1
            SELECT upper(md5(z)) AS p, upper(md5(z)) AS q, md5(z) FROM c              | 1
            SELECT md5(z) AS p, lower(md5(z)) AS q FROM c WHERE k = 1 OR md5(z) > '8' | 2
            SELECT CASE WHEN k > 1 THEN md5(z) END AS p, coalesce(z, md5(z)) AS q FROM c | 2
            """)
    void aCostlyCallRunsOnceForTheRowsThatAreSureToReachIt(String query, int times) {
        Plan plan = database.view(query);

        assertThat(Plan.nodes(plan.root())
                        .flatMap(node -> node.expressions().stream())
                        .flatMap(expression -> Streams.stream(Traverser.<Expression>forTree(Expressions::arguments)
                                .breadthFirst(expression)))
                        .filter(part -> Expressions.isCall(part, "md5")))
                .hasSize(times);
    }

    @Test
    void aCallUnderTryStaysWhereItsFailureIsSeen() {
        database.in(QueryContext.of(Dialect.TRINO, "public", ZoneOffset.UTC));
        Plan plan = database.view("SELECT regexp_like(z, 'p') AS p, try(regexp_like(z, 'p') IS NULL) AS q FROM c");

        assertThat(plan.root().inputs().get(0)).isInstanceOf(PlanNode.Scan.class);
    }

    @Test
    void aSemiJoinKeepsItsInputsKey() {
        assertThat(database.view("SELECT town, id FROM shop WHERE size IN (SELECT x FROM a)")
                        .key())
                .containsExactly(1);
    }

    @Test
    void anOrAcrossAJoinFiltersBothInputs() {
        Plan plan = database.view("SELECT z FROM a JOIN c USING (k) WHERE a.x = 1 AND z = 'p' OR a.x = 2 AND z = 'q'");

        assertThat(Plan.nodes(plan.root())
                        .filter(node ->
                                node instanceof PlanNode.Filter filter && filter.input() instanceof PlanNode.Scan))
                .hasSize(2);
    }

    private static Stream<String> name(PlanNode node) {
        if (node instanceof PlanNode.Scan scan) {
            return Stream.of(scan.relationId().replace("public.", ""));
        }
        if (node instanceof PlanNode.Operation operation) {
            return Stream.of(operation.spec().getClass().getSimpleName());
        }
        if (node instanceof PlanNode.Join join) {
            return Stream.of("Join" + join.partitionKey(0).size());
        }
        return node instanceof PlanNode.Aggregate ? Stream.of("Aggregate") : Stream.empty();
    }
}
