package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SinksTest extends OneProcess {
    private static final String TOTALS = "SELECT x, count(*) AS n FROM t GROUP BY x";

    @BeforeEach
    void define() {
        run("CREATE TABLE t (id INT PRIMARY KEY, x INT)", "INSERT INTO t VALUES (1, 10), (2, 10), (3, NULL)");
    }

    @Test
    void anUpsertSinkTakesTheQuerysKeyAndItsNullGroup() {
        run(sink("s", TOTALS, "type = 'upsert'"), "FLUSH", "UPDATE t SET x = NULL WHERE id = 1");
        assertThat(committed("out.s")).containsExactly("10 1", "NULL 2");
        assertThat(node.table("out.s").currentSnapshot().summary())
                .containsEntry("total-equality-deletes", "0")
                .containsKey("freshet.epoch");
    }

    @Test
    void withAKeyThatIsNotUniqueTheNewestRowWinsUntilItIsRetracted() {
        run("DELETE FROM t WHERE id > 1");
        assertThat(node.execute(sink("s", "SELECT x, id FROM t", "type = 'upsert', primary_key = 'x'"))
                        .notices())
                .singleElement()
                .asString()
                .contains("newest wins");
        run("INSERT INTO t VALUES (0, 10)");
        assertThat(committed("out.s")).containsExactly("10 0");
        run("DELETE FROM t WHERE id = 0");
        assertThat(committed("out.s")).containsExactly("10 1");
    }

    @Test
    void anAppendOnlySinkOverChangingRowsIsAHistory() {
        run(
                sink("marked", TOTALS, "type = 'append-only'"),
                sink("forced", TOTALS, "type = 'append-only', force_append_only = 'true'"),
                "DELETE FROM t WHERE id > 1",
                "FLUSH");
        assertThat(Rows.sorted(node.query("SELECT x, n, _op FROM out.marked")))
                .containsExactly(
                        "10 1 UpdateInsert", "10 2 Insert", "10 2 UpdateDelete", "NULL 1 Delete", "NULL 1 Insert");
        assertThat(committed("out.forced")).containsExactly("10 1", "10 2", "NULL 1");
    }

    @Test
    void aSinkMadeAgainOnItsTableWritesOnlyTheDifference() {
        String create = sink("s", "SELECT * FROM t", "type = 'upsert'");
        run(create, "FLUSH", "DROP SINK s", "UPDATE t SET x = 11 WHERE id = 1", "DELETE FROM t WHERE id = 2", create);
        assertThat(committed("out.s")).containsExactly("1 11", "3 NULL");
        assertThat(node.table("out.s").currentSnapshot().summary()).containsEntry("added-records", "1");
    }

    @Test
    void commitsWaitForTheirInterval() {
        run(
                sink("s", "SELECT id FROM t", "type = 'upsert', commit_checkpoint_interval = 60"),
                "FLUSH",
                "INSERT INTO t VALUES (4, 1)");
        world.run(15_000);
        assertThat(Rows.of(node.table("out.s"))).hasSize(3);
        world.skip(45_000);
        world.run(1000);
        assertThat(Rows.of(node.table("out.s"))).hasSize(4);
    }

    @Test
    void aFailingSinkHoldsNoOtherBackAndCatchesUpUnaided() {
        run(sink("bad", TOTALS, "type = 'upsert'"), sink("good", TOTALS, "type = 'upsert'"), "FLUSH");
        node.faults.set(call -> {
            if (call.startsWith("before commit") && call.endsWith("out.bad")) {
                throw Faults.injected(call);
            }
        });
        run("DELETE FROM t WHERE id = 3");
        assertRefused("FLUSH", "sink \"bad\"");
        world.run(1000);
        assertThat(Rows.of(node.table("out.good"))).containsExactly("10 2");
        assertThat(node.query("SELECT name FROM system.relations WHERE status = 'failing'"))
                .containsExactly("bad");
        node.faults.heal();
        world.skip(30_000);
        world.run(2000);
        assertThat(Rows.of(node.table("out.bad"))).containsExactly("10 2");
    }

    @Test
    void anOutsideInsertStopsTheSinkByName() throws IOException {
        run(sink("s", "SELECT * FROM t", "type = 'upsert'"), "FLUSH");
        outside(lake -> new OutsideWriter(
                        lake.load(TableIdentifier.of("out", "s")).orElseThrow())
                .insert(Map.of("id", 9, "x", 9)));
        run("DELETE FROM t WHERE id = 1");
        assertRefused("FLUSH", "out.s");
        run("DROP SINK s", "FLUSH");
    }

    @Test
    void anInsertFromAViewIntoAnIcebergTableKeepsStreaming() {
        run(
                "CREATE MATERIALIZED VIEW v AS SELECT id, x FROM t",
                "CREATE TABLE lake (id INT PRIMARY KEY, x BIGINT) ENGINE = iceberg",
                "CREATE MATERIALIZED VIEW total AS SELECT sum(x) FROM lake");
        assertThat(node.execute("INSERT INTO lake SELECT * FROM v").notices())
                .singleElement()
                .asString()
                .contains("lake_sink");
        assertRefused("INSERT INTO lake SELECT * FROM v", "already streams");
        assertRefused("DELETE FROM lake", "lake_sink");
        run("UPDATE t SET x = 1");
        assertThat(committed("public.total")).containsExactly("3");
    }

    @Test
    void aBlackholeComputesItsQueryAndKeepsNothing() throws IOException {
        run("CREATE SINK s AS SELECT 1 / (x - 11), count(*) FROM t GROUP BY x WITH (connector = 'blackhole')");
        restart();
        run("UPDATE t SET x = 11 WHERE id = 1", "FLUSH");

        assertThat(node.query("SELECT DISTINCT relation_name FROM system.errors"))
                .containsExactly("s");
        assertThat(node.query("SHOW SINK BACKPRESSURE")).containsExactly("s running 0 0 0 0 NULL");
        assertThat(changeFiles()).isEmpty();
    }

    @Test
    void aSinkCannotFeedItself() {
        run(sink("s", "SELECT * FROM t", "type = 'upsert'"), "DROP SINK s");
        assertRefused(
                sink("s", "SELECT * FROM out.s", "type = 'append-only', force_append_only = 'true'"),
                "cannot stream into it");
    }

    @Test
    void anAppendOnlySinkMadeAgainErasesNoHistory() throws IOException {
        append(source("old", "n INT", ""), "{\"n\":1}", "{\"n\":2}");
        append(source("fresh", "n INT", ""), "{\"n\":2}", "{\"n\":3}");
        run(
                sink("log", "SELECT * FROM old", "type = 'append-only'"),
                "DROP SOURCE old CASCADE",
                sink("log", "SELECT * FROM fresh", "type = 'append-only'"));
        assertThat(committed("out.log")).containsExactly("1", "2", "3");
    }

    @Test
    void aStreamingInsertKeepsTheTablesRowsAndIsCommittedWhenItReturns() {
        run(
                "CREATE MATERIALIZED VIEW v AS SELECT * FROM t WHERE id = 1",
                "CREATE TABLE lake (id INT, x INT) WITH (commit_checkpoint_interval = 60) ENGINE = iceberg",
                "INSERT INTO lake VALUES (1, 1)",
                "INSERT INTO lake SELECT * FROM v");
        assertThat(rows("lake")).containsExactly("1 1", "1 10");
    }

    @Test
    void aDroppedSinkCommitsWhatItHasTaken() {
        run(
                sink("s", "SELECT id FROM t", "type = 'upsert', commit_checkpoint_interval = 600"),
                "DELETE FROM t WHERE id > 1");
        assertThat(node.execute("DROP SINK s").notices()).isEmpty();
        assertThat(Rows.of(node.table("out.s"))).containsExactly("1");
    }

    @Test
    void theNewestOfSeveralCommitsInOneStepWins() {
        run(sink("s", "SELECT x, id FROM t WHERE id > 3", "type = 'upsert', primary_key = 'x'"));
        World.Node writer = world.start("maintain", "false");
        node.frozen(() -> writer.run(
                "INSERT INTO t VALUES (4, 7)", "INSERT INTO t VALUES (5, 7)", "INSERT INTO t VALUES (6, 7)"));
        assertThat(committed("out.s")).containsExactly("7 6");
    }

    @Test
    void aSinkThatHangsAtRecoveryHoldsNoViewBack() {
        run(sink("s", TOTALS, "type = 'upsert'"), "CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM t");
        node.close();
        node = world.new Node();
        List<String> seen = new ArrayList<>();
        node.faults.set(call -> {
            if (call.startsWith("before refresh") && call.endsWith("out.s") && seen.isEmpty()) {
                seen.add("hanging");
                node.meanwhile(() -> {
                    run("DELETE FROM t WHERE id = 1");
                    seen.addAll(rows("v"));
                });
            }
        });
        node.open();
        world.run(400);
        assertThat(seen).containsExactly("hanging", "2");
        assertThat(committed("out.s")).containsExactly("10 1", "NULL 1");
    }
}
