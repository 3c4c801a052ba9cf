package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.freshet.runtime.control.Control;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.sql.parser.ScriptStatement;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DefinitionsTest extends OneProcess {
    @BeforeEach
    void define() {
        run(
                "CREATE TABLE t (id INT PRIMARY KEY, x INT)",
                "INSERT INTO t VALUES (1, 10), (2, 10), (3, 20)",
                "CREATE MATERIALIZED VIEW v AS SELECT x, count(*) AS n FROM t GROUP BY x");
    }

    @Test
    void dmlIsInTheNextQueryAndSurvivesAKill() {
        run("INSERT INTO t VALUES (1, 20)", "DELETE FROM t WHERE id = 2");
        assertThat(rows("v")).containsExactly("20 2");
        run("UPDATE t SET x = 5 WHERE id = 3");
        crash();
        assertThat(rows("v")).containsExactly("20 1", "5 1");
    }

    @Test
    void shiftingEveryKeyKeepsEveryRowButMovingOntoAnotherIsRefused() {
        run("UPDATE t SET id = id + 1");
        assertRefused("UPDATE t SET id = 2 WHERE id = 3", "duplicate primary key (2)");
        assertThat(rows("t")).containsExactly("2 10", "3 10", "4 20");
    }

    @Test
    void aDropNamesWhatStandsInItsWayAndCascadeRemovesTheTablesToo() throws IOException {
        assertRefused("DROP TABLE t", "materialized view \"v\"", "CASCADE");
        assertRefused("DROP TABLE v", "is a materialized view");
        assertThat(node.execute("DROP TABLE t CASCADE").notices())
                .singleElement()
                .asString()
                .contains("\"v\"");
        assertThat(node.query("SELECT name FROM system.relations")).isEmpty();
        outside(lake -> assertThat(lake.load(TableIdentifier.of("public", "v"))).isEmpty());
        run("CREATE TABLE t (y INT)", "CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM t");
        assertThat(rows("v")).containsExactly("0");
    }

    @Test
    void aCancelledCreateLeavesNothing() throws IOException {
        assertThatThrownBy(() -> node.session()
                        .execute(
                                ScriptStatement.of("CREATE MATERIALIZED VIEW w AS SELECT * FROM t"),
                                progress -> node.session().cancel()))
                .hasMessageContaining("cancelled");
        assertThat(node.query("SHOW MATERIALIZED VIEWS")).containsExactly("v");
        outside(lake -> assertThat(lake.load(TableIdentifier.of("public", "w"))).isEmpty());
    }

    @Test
    void aViewMadeInTheBackgroundCannotBeReadBeforeItHasCaughtUp() {
        run("SET background_ddl = true", "CREATE MATERIALIZED VIEW w AS SELECT sum(n) FROM v");
        assertRefused("SELECT * FROM w", "backfilling");
        assertThat(committed("public.w")).containsExactly("3");
    }

    @Test
    void aFailingExpressionIsNullAndIsReportedOnce() {
        run("CREATE MATERIALIZED VIEW w AS SELECT id, 100 / (x - 20) AS q FROM t");
        crash();
        assertThat(rows("w")).containsExactly("1 -10", "2 -10", "3 NULL");
        assertThat(node.query("SELECT relation_name, reason FROM system.errors"))
                .singleElement()
                .asString()
                .startsWith("w ")
                .contains("division by zero");
        assertRefused("SELECT 100 / (x - 20) FROM t", "division by zero");
    }

    @Test
    void aDuplicateKeyFromOutsideStopsOnlyTheViewsOverItUntilItIsRepaired() throws IOException {
        run(
                "CREATE MATERIALIZED VIEW copy AS SELECT * FROM t",
                "CREATE TABLE other (y INT)",
                "CREATE MATERIALIZED VIEW w AS SELECT sum(y) FROM other");
        outside(lake -> new OutsideWriter(
                        lake.load(TableIdentifier.of("public", "t")).orElseThrow())
                .insert(Map.of("id", 2, "x", 99)));
        assertRefused("FLUSH", "duplicate", "2");
        run("INSERT INTO other VALUES (7)");
        assertThat(rows("w")).containsExactly("7");
        assertThat(node.execute("SELECT * FROM copy").notices())
                .singleElement()
                .asString()
                .contains("not up to date");
        run("DELETE FROM t WHERE x = 99");
        assertThat(committed("public.copy")).containsExactly("1 10", "2 10", "3 20");
    }

    @Test
    void anIdleViewGetsNoCommit() {
        run("FLUSH");
        long snapshot = node.table("public.v").currentSnapshot().snapshotId();
        for (int minute = 0; minute < 5; minute++) {
            world.skip(60_000);
            world.run(400);
        }
        restart();
        run("FLUSH");
        assertThat(node.table("public.v").currentSnapshot().snapshotId()).isEqualTo(snapshot);
    }

    @Test
    void oldStateFilesAreRemoved() throws IOException {
        for (int id = 10; id < 50; id++) {
            run("INSERT INTO t VALUES (" + id + ", 1)", "FLUSH");
        }
        world.run(400);
        outside(lake -> {
            Control control = new Control(lake, "default");
            Set<String> needed = control.withRecord(EpochRecord::files);
            needed.add(control.latest().state().recordFile());
            try (Stream<Path> files = Files.list(Path.of(URI.create(control.epochFolder())))) {
                assertThat(files)
                        .containsExactlyInAnyOrderElementsOf(
                                Iterables.transform(needed, file -> Path.of(URI.create(file))));
            }
        });
    }

    @Test
    void listingsShowDefinitionsButNoSecrets() {
        assertThat(node.query("DESCRIBE t")).containsExactly("id INTEGER t", "x INTEGER f");
        assertThat(String.join(
                        "\n", node.query("EXPLAIN CREATE MATERIALIZED VIEW w AS SELECT x, max(id) FROM t GROUP BY x")))
                .contains("unbounded");
        run("CREATE CONNECTION c WITH (type = 'iceberg', warehouse.path = '" + home.resolve("lake")
                + "', s3.access.key = 'me', s3.secret.key = 'hush')");
        assertThat(node.query("SHOW CREATE CONNECTION c"))
                .singleElement()
                .asString()
                .contains("warehouse.path")
                .doesNotContain("hush");
    }

    @Test
    void settingsAreChecked() {
        run("SET rw_implicit_flush = true", "SET streaming_parallelism = 4", "SET TIME ZONE 'Asia/Tokyo'");
        assertThat(node.query("SELECT CAST(TIMESTAMPTZ '2025-01-01 20:00:00+00' AS DATE)"))
                .containsExactly("2025-01-02");
        assertRefused("SET backgrund_ddl = true", "background_ddl");
        assertRefused("SET timezone = 'Mars'", "Mars");
        assertThatThrownBy(() -> Settings.of(home, Map.of("memory", "lots")))
                .hasMessageContainingAll("memory", "512MB");
        assertThatThrownBy(() -> Settings.of(home, Map.of("paralelism", "2"))).hasMessageContaining("parallelism");
    }

    @Test
    void schemasKeepNamesApart() {
        assertRefused("CREATE TABLE s.t (y INT)", "schema \"s\" does not exist");
        assertRefused("CREATE SCHEMA system", "system");
        run("CREATE SCHEMA s", "CREATE MATERIALIZED VIEW s.v AS SELECT max(x) FROM t");
        assertThat(committed("s.v")).containsExactly("20");
        assertRefused("CREATE SCHEMA s", "already exists");
        assertThat(node.query("SHOW SCHEMAS")).containsExactly("public", "s", "system");
        assertRefused("DROP SCHEMA s", "materialized view \"v\"");
        run("CREATE MATERIALIZED VIEW w AS SELECT * FROM s.v", "DROP SCHEMA s CASCADE", "DROP SCHEMA IF EXISTS s");
        assertThat(node.query("SHOW MATERIALIZED VIEWS")).containsExactly("v");
        run(sink("k", "SELECT * FROM t", "type = 'upsert'"));
        assertRefused("DROP SCHEMA out CASCADE", "Iceberg table \"k\"");
    }

    @Test
    void aLimitReadsOnlyAsFarAsItMust() throws IOException {
        Path file = source("s", "n INT", "");
        append(
                file,
                IntStream.range(0, 20_000).mapToObj(n -> "{\"n\":" + n + "}").toArray(String[]::new));
        append(file, "broken");
        assertThat(node.execute("SELECT * FROM s LIMIT 5").notices()).isEmpty();
        assertThat(node.query("SELECT * FROM s WHERE n > 19997 LIMIT 5")).containsExactly("19998", "19999");
    }

    @Test
    void linesThatEndInACarriageReturnAloneAreRefused() throws IOException {
        Files.writeString(source("s", "n INT", ""), "{\"n\":1}\r{\"n\":2}\r");
        assertRefused("SELECT * FROM s", "CR alone");
    }

    @Test
    void returningGivesTheRowsThatChangedOrFailsWithNoChange() {
        assertThat(node.query("INSERT INTO t VALUES (4, 0) RETURNING *")).containsExactly("4 0");
        assertThat(node.query("UPDATE t a SET x = x + 1 WHERE id = 3 RETURNING a.x * 2 AS twice"))
                .containsExactly("42");
        assertRefused("DELETE FROM t RETURNING 1 / x", "division by zero");
        assertThat(node.query("DELETE FROM t WHERE id = 4 RETURNING id")).containsExactly("4");
    }

    @Test
    void refreshWaitsForAllThatTheSourcesHold() throws IOException {
        Path file = source("s", "n INT", "");
        run("CREATE MATERIALIZED VIEW w AS SELECT count(*) FROM s");
        for (World.Node asking : List.of(node, world.start("maintain", "false"))) {
            int before = Integer.parseInt(rows("w").get(0));
            append(file, "{}");
            asking.execute("REFRESH MATERIALIZED VIEW w");
            assertThat(asking.query("SELECT * FROM w")).containsExactly("" + (before + 1));
        }
    }
}
