package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SharedOperatorsTest extends OneProcess {
    private static final String PAIRS = "(SELECT a.k, 60 / a.x AS x, b.y FROM a JOIN b ON a.k = b.k) p";

    private long aloneBytes;

    @BeforeEach
    void define() {
        run(
                "CREATE TABLE a (k INT, x INT)",
                "CREATE TABLE b (k INT, y INT)",
                "INSERT INTO a SELECT n, 1 FROM generate_series(1, 20000) n",
                "INSERT INTO b VALUES (1, 10), (2, 20)",
                "CREATE MATERIALIZED VIEW first AS SELECT k, x + y AS z FROM " + PAIRS,
                "FLUSH");
        aloneBytes = node.freshet().statistics().stateBytes();
        // Its join has another id.
        run("CREATE MATERIALIZED VIEW second AS SELECT max(k) AS k, 0 AS z FROM b UNION ALL SELECT k, x - y FROM "
                + PAIRS);
    }

    @Test
    void oneJoinServesBothViewsAndOutlivesEither() {
        run("UPDATE a SET x = 2 WHERE k = 1");
        assertThat(rows("first")).containsExactly("1 40", "2 80");
        assertThat(rows("second")).containsExactly("1 20", "2 0", "2 40");
        assertThat(node.freshet().statistics().stateBytes()).isBetween(aloneBytes / 2, aloneBytes * 3 / 2);

        run("DROP MATERIALIZED VIEW first", "DELETE FROM b WHERE k = 2");
        assertThat(committed("public.second")).containsExactly("1 0", "1 20");
        crash();
        run("INSERT INTO b VALUES (3, 30)", "DELETE FROM a WHERE k = 1");
        assertThat(committed("public.second")).containsExactly("3 0", "3 30");
    }

    @Test
    void anErrorInASharedOperatorIsReportedForEachView() {
        run(
                "CREATE MATERIALIZED VIEW third AS SELECT sum(60 / y) AS n FROM b",
                "CREATE MATERIALIZED VIEW fourth AS SELECT sum(60 / y) + 1 AS n FROM b",
                "INSERT INTO b VALUES (3, 0)",
                "FLUSH");
        assertThat(rows("fourth")).containsExactly("10");
        assertThat(rows("(SELECT relation_name FROM system.errors) e")).containsExactly("fourth", "third");
    }

    @Test
    void aFailureInASharedOperatorStopsEachView() throws IOException {
        run(
                "CREATE TABLE keyed (id INT PRIMARY KEY)",
                "CREATE MATERIALIZED VIEW third AS SELECT id FROM keyed",
                "CREATE MATERIALIZED VIEW fourth AS SELECT id + 1 AS n FROM keyed",
                "INSERT INTO keyed VALUES (1)",
                "FLUSH");
        outside(lake -> new OutsideWriter(
                        lake.load(TableIdentifier.of("public", "keyed")).orElseThrow())
                .insert(Map.of("id", 1)));
        assertRefused("FLUSH", "duplicate");
        assertThat(rows("(SELECT name FROM system.relations WHERE error IS NOT NULL) e"))
                .containsExactly("fourth", "third");
    }
}
