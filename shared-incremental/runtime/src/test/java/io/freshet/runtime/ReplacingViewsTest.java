package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.sql.parser.ScriptStatement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReplacingViewsTest extends OneProcess {
    private static final String REPLACE = "CREATE OR REPLACE MATERIALIZED VIEW v AS ";

    @BeforeEach
    void define() {
        run(
                "CREATE TABLE t (id INT PRIMARY KEY, x INT)",
                "INSERT INTO t VALUES (1, 10), (2, 20), (3, 30)",
                REPLACE + "SELECT id, x FROM t WHERE id < 3");
    }

    @Test
    void dependentsGetOnlyTheDifferenceAndReadersNeverAnEmptyView() {
        run(
                sink("log", "SELECT * FROM v", "type = 'append-only'"),
                "CREATE MATERIALIZED VIEW newer AS SELECT * FROM t",
                "FLUSH",
                "SET background_ddl = true",
                REPLACE + "SELECT id, x FROM newer WHERE id > 1");
        for (int look = 0; look < 10; look++) {
            assertThat(rows("v")).isIn(List.of("1 10", "2 20"), List.of("2 20", "3 30"));
        }
        assertThat(committed("public.v")).containsExactly("2 20", "3 30");
        assertThat(Rows.sorted(node.query("SELECT id, _op FROM out.log")))
                .containsExactly("1 Delete", "1 Insert", "2 Insert", "3 Insert");
    }

    @Test
    void aReplacementSurvivesAKillBeforeItsFirstCheckpoint() {
        run(
                "CREATE MATERIALIZED VIEW total AS SELECT sum(x) FROM v",
                "SET background_ddl = true",
                REPLACE + "SELECT id, x + 1 AS x FROM t");
        crash();
        assertThat(committed("public.total")).containsExactly("63");
    }

    @Test
    void aCancelledReplacementKeepsTheOldQuery() {
        for (String query : List.of("SELECT id, x FROM t", "SELECT x FROM t")) {
            assertThatThrownBy(() -> node.session()
                            .execute(
                                    ScriptStatement.of(REPLACE + query),
                                    progress -> node.session().cancel()))
                    .hasMessageContaining("cancelled");
            run("UPDATE t SET x = 0 WHERE id = 1");
            assertThat(committed("public.v")).containsExactly("1 0", "2 20");
            assertThat(node.query("SHOW MATERIALIZED VIEWS")).containsExactly("v");
        }
    }

    @Test
    void dependentsArePlannedAnewWhenTheViewLosesItsKeyOrChangesItsColumns() {
        run(
                "CREATE MATERIALIZED VIEW w AS SELECT id, x FROM v",
                sink("s", "SELECT * FROM w", "type = 'upsert', primary_key = 'id'"));
        run(REPLACE + "SELECT id / 2 AS id, x FROM t WHERE x <> 30", "INSERT INTO t VALUES (0, 5)");
        assertThat(committed("out.s")).containsExactly("0 5", "1 20");
        run(REPLACE + "SELECT x, 'more' AS note, id FROM t", "DELETE FROM t WHERE id = 1");
        assertThat(committed("public.v")).containsExactly("20 more 2", "30 more 3", "5 more 0");
        assertThat(committed("out.s")).containsExactly("0 5", "2 20", "3 30");
        assertThat(node.query("SHOW MATERIALIZED VIEWS")).containsExactly("v", "w");
    }

    @Test
    void aReplacementThatWouldBreakADependentIsRefused() {
        run("CREATE MATERIALIZED VIEW w AS SELECT * FROM v");
        assertRefused(REPLACE + "SELECT x FROM t", "columns", "\"w\"");
        assertRefused(REPLACE + "SELECT * FROM w", "the view itself");
        assertThat(node.query("SHOW MATERIALIZED VIEWS")).containsExactly("v", "w");
    }

    @Test
    void tablesSourcesAndSinksAreRenamedUnderTheirViews() throws IOException {
        Path file = source("s", "x INT", "");
        run(
                "CREATE MATERIALIZED VIEW w AS SELECT x FROM s UNION ALL SELECT x FROM v",
                sink("k", "SELECT * FROM t", "type = 'upsert'"),
                "ALTER TABLE t RENAME TO u",
                "ALTER SOURCE s RENAME TO t",
                "ALTER SINK k RENAME TO s",
                "DELETE FROM u WHERE id = 1");
        append(file, "{\"x\":7}");
        assertThat(committed("public.w")).containsExactly("20", "7");
        assertThat(committed("out.k")).isEqualTo(committed("public.u")).containsExactly("2 20", "3 30");
    }

    @Test
    void aRenamedViewKeepsItsTableAndItsDependents() throws IOException {
        run("CREATE MATERIALIZED VIEW total AS SELECT sum(x) FROM v", "FLUSH");
        UUID table = node.table("public.v").uuid();
        assertRefused("ALTER MATERIALIZED VIEW v RENAME TO t", "already exists");
        run("ALTER MATERIALIZED VIEW v RENAME TO w", "DELETE FROM t WHERE id = 1");
        assertThat(rows("total")).containsExactly("20");
        assertThat(committed("public.w")).containsExactly("2 20");
        assertThat(node.table("public.w").uuid()).isEqualTo(table);
        outside(lake -> assertThat(lake.load(TableIdentifier.of("public", "v"))).isEmpty());
    }

    @Test
    void replacingErasesNoHistoryUnasked() throws IOException {
        Path folder = Files.createDirectory(home.resolve("logs"));
        Path old = Files.writeString(folder.resolve("a.log"), "{\"n\":1}\n");
        run(
                "CREATE SOURCE s (n INT) WITH (connector = 'file', path = '%s') FORMAT PLAIN ENCODE JSON"
                        .formatted(Path.of("").toAbsolutePath().relativize(folder)),
                "CREATE MATERIALIZED VIEW w AS SELECT sum(n) FROM s");
        assertThat(node.freshet()
                        .definitions()
                        .ofType(SourceDefinition.class)
                        .get(0)
                        .spec()
                        .options()
                        .get("path"))
                .startsWith("/");
        Files.delete(old);
        Files.writeString(folder.resolve("b.log"), "{\"n\":2}\n");
        run("FLUSH");
        assertRefused("CREATE OR REPLACE MATERIALIZED VIEW w AS SELECT sum(n + 0) AS sum FROM s", "a.log");
        assertThat(committed("public.w")).containsExactly("3");
        run("CREATE OR REPLACE MATERIALIZED VIEW w WITH (backfill = 'available') AS SELECT sum(n) FROM s");
        assertThat(committed("public.w")).containsExactly("2");
    }

    @Test
    void aTemporalJoinsVersionsAreNotForgottenUnasked() {
        String lookup = " AS SELECT v.id, t.x FROM v JOIN t FOR SYSTEM_TIME AS OF PROCTIME() ON t.id = v.id";
        run("CREATE MATERIALIZED VIEW w" + lookup, "UPDATE t SET x = 0");
        assertRefused("CREATE OR REPLACE MATERIALIZED VIEW w" + lookup, "\"w\"", "backfill = 'available'");
        assertRefused(REPLACE + "SELECT id, x, 1 AS more FROM t", "\"w\"", "backfill = 'available'");
        assertThat(rows("w")).containsExactly("1 10", "2 20");
        run("CREATE OR REPLACE MATERIALIZED VIEW w WITH (backfill = 'available')" + lookup);
        assertThat(rows("w")).containsExactly("1 0", "2 0");
    }
}
