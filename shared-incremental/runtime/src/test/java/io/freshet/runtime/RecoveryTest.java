package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.read.TableImage;
import io.freshet.runtime.control.Control;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which commits and recovery are known to go wrong, each by itself, for a view and for two kinds of sink. */
class RecoveryTest extends OneProcess {
    private static final String QUERY = "SELECT id, sum(x) AS x FROM t GROUP BY id";
    private static final List<String> TABLES = List.of("public.v", "out.near", "far.away");
    private static final long PAST_EVERY_RETRY_MILLIS = 31_000;

    private void define() {
        run(
                "CREATE TABLE t (id INT PRIMARY KEY, x INT)",
                "INSERT INTO t VALUES (1, 10), (2, 20)",
                "CREATE MATERIALIZED VIEW v AS " + QUERY,
                world.sinkInto("out.near", QUERY, "type = 'upsert'"),
                world.sinkInto("far.away", QUERY, "type = 'upsert'"),
                "FLUSH");
    }

    private void assertAllHave(String... rows) {
        TABLES.forEach(table -> assertThat(committed(table)).as(table).containsExactly(rows));
    }

    private void failCommits(String moment, Function<String, RuntimeException> failure) {
        node.faults.set(call -> {
            if (call.startsWith(moment + " commit") && TABLES.stream().anyMatch(call::endsWith)) {
                throw failure.apply(call);
            }
        });
    }

    private void waitUnaided() {
        world.skip(PAST_EVERY_RETRY_MILLIS);
        world.run(2000);
    }

    @Test
    void aCommitThatFailsBetweenTwoUpdatesOfOneKeyLeavesTheNewerRow() {
        define();
        failCommits("before", Faults::injected);
        run("UPDATE t SET x = 11 WHERE id = 1");
        assertRefused("FLUSH", "injected");
        waitUnaided();
        run("UPDATE t SET x = 12 WHERE id = 1");
        node.faults.heal();

        assertAllHave("1 12", "2 20");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCommitWhoseReplyIsLostOrThatIsAppliedLateCountsOnceAndKeepsItsFiles(boolean late) {
        define();
        failCommits(late ? "before" : "after", late ? Faults::late : Faults::injected);
        run("UPDATE t SET x = 11 WHERE id = 1");
        waitUnaided();
        node.faults.heal();
        int landed = 0;
        while (node.faults.land()) {
            landed++;
        }

        assertThat(landed >= TABLES.size()).isEqualTo(late);
        for (String table : TABLES) {
            assertThat(Rows.of(node.table(table))).as("before Freshet knows").containsExactly("1 11", "2 20");
        }
        assertAllHave("1 11", "2 20");
        TABLES.forEach(
                table -> assertThat(node.table(table).snapshots()).as(table).hasSize(2));
    }

    @Test
    void aLateCommitCannotLandOnceItsWriterHasBeenReplaced() {
        define();
        failCommits("before", Faults::late);
        run("UPDATE t SET x = 11 WHERE id = 1");
        waitUnaided();
        node.faults.heal();
        run("DROP SINK near", "DROP SINK away", "UPDATE t SET x = 10 WHERE id = 1");

        // The result is what the tables hold, so the new writers have no rows to commit.
        run(
                world.sinkInto("out.near", QUERY, "type = 'upsert'"),
                world.sinkInto("far.away", QUERY, "type = 'upsert'"),
                "FLUSH");
        while (node.faults.land()) {
            world.tick();
        }
        run("UPDATE t SET x = 21 WHERE id = 2");

        assertAllHave("1 10", "2 21");
    }

    @Test
    void createIfNotExistsYieldsToAStatementThatTakesTheNameMeanwhile() {
        World.Node rival = world.start("maintain", "false");
        restart();
        node.faults.set(call -> {
            if (call.matches("after close .*/definitions/.*")) {
                node.faults.heal();
                rival.execute("CREATE VIEW one AS SELECT 1 AS n");
            }
        });

        assertThat(node.execute("CREATE VIEW IF NOT EXISTS one AS SELECT 2 AS n")
                        .notices())
                .singleElement()
                .asString()
                .contains("already exists");
        assertThat(node.query("SELECT n FROM one")).containsExactly("1");
        rival.close();
    }

    @Test
    void aRestartGoesOnAfterAnotherEngineHasCompactedAndExpiredAllButTheNewestSnapshot() throws IOException {
        define();
        failCommits("before", Faults::injected);
        run("UPDATE t SET x = 11 WHERE id = 1");
        waitUnaided();
        node.kill();
        for (String table : Iterables.concat(TABLES, List.of("public.t"))) {
            world.outside(table, other -> {
                other.compact(world.random);
                other.expireAllButNewest();
                assertThat(other.table().snapshots()).hasSize(1);
            });
        }
        world.skip(PAST_EVERY_RETRY_MILLIS);
        node = world.start();

        assertAllHave("1 11", "2 20");
        run("DELETE FROM t WHERE id = 2");
        assertAllHave("1 11");
    }

    @Test
    void aControlTableThatIsRestoredToAnOlderEpochIsRefusedWithBothForGood(@TempDir Path backup) throws IOException {
        define();
        node.close();
        Path system = home.resolve("warehouse").resolve(ControlTable.NAMESPACE);
        TableIdentifier control = TableIdentifier.of(ControlTable.NAMESPACE, "control_default");
        String location = TableImage.of(node.table(control.toString())).metadataLocation();
        copy(system, backup);
        node = world.start();
        run("UPDATE t SET x = 11 WHERE id = 1", "FLUSH");
        node.close();
        MoreFiles.deleteDirectoryContents(system, RecursiveDeleteOption.ALLOW_INSECURE);
        copy(backup, system);
        outside(lake -> {
            lake.catalog().dropTable(control, false);
            lake.catalog().registerTable(control, location);
        });
        node = world.start();

        run("CREATE MATERIALIZED VIEW healthy AS SELECT count(*) FROM t");
        for (int id = 3; id < 10; id++) {
            run("INSERT INTO t VALUES (" + id + ", 0)", "SELECT * FROM healthy");
            world.skip(PAST_EVERY_RETRY_MILLIS);
            world.run(300);
        }

        for (String table : TABLES) {
            long held = Long.parseLong(node.table(table).properties().get("freshet.epoch"));
            assertThat(Long.parseLong(about("healthy", "epoch"))).isGreaterThan(held);
            assertThat(about(TableIdentifier.parse(table).name(), "status, error"))
                    .startsWith("failing")
                    .containsPattern("holds epoch " + held + ", but the epoch record is at epoch \\d+.*restored");
            assertThat(Rows.of(node.table(table))).containsExactly("1 11", "2 20");
        }
    }

    private static void copy(Path from, Path to) throws IOException {
        for (Path file : filesIn(from)) {
            Path target = to.resolve(from.relativize(file));
            Files.createDirectories(target.getParent());
            Files.copy(file, target);
        }
    }

    private static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile).toList();
        }
    }

    private String about(String relation, String columns) {
        return Iterables.getOnlyElement(
                node.query("SELECT " + columns + " FROM system.relations WHERE name = '" + relation + "'"));
    }

    @Test
    void aSourceOrSinkThatIsDownShowsItHoldsNothingElseBackCanBeDroppedAndRecoversUnaided() {
        try (Tape tape = new Tape(world.random);
                Ledger ledger = new Ledger()) {
            define();
            run(tape.definitions().get(0), tape.definitions().get(0).replace("events", "spare"));
            run(
                    "CREATE MATERIALIZED VIEW seen AS SELECT count(*) FROM events",
                    "CREATE MATERIALIZED VIEW extra AS SELECT * FROM spare");
            run(ledger.sink("books", QUERY), "FLUSH");
            Ledger doomed = new Ledger();
            run(doomed.sink("doomed", QUERY), "FLUSH");
            Stream.of(tape, ledger, doomed)
                    .forEach(remote -> remote.hook = call -> {
                        throw Faults.injected(call);
                    });
            tape.change();
            run("DELETE FROM t WHERE id = 1");
            waitUnaided();
            waitUnaided();

            TABLES.forEach(table -> assertThat(Rows.of(node.table(table))).containsExactly("2 20"));
            for (String relation : List.of("events", "seen", "books")) {
                assertThat(about(relation, "status, lag_ms > 30000, error"))
                        .as(relation)
                        .matches("failing t.* .*injected fault.*");
            }
            run("DROP SOURCE spare CASCADE", "DROP SINK doomed");
            assertThat(node.query("SELECT name FROM system.relations")).doesNotContain("spare", "extra", "doomed");

            Stream.of(tape, ledger).forEach(remote -> remote.hook = call -> {});
            waitUnaided();
            waitUnaided();
            assertThat(Rows.of(node.table("public.seen"))).containsExactly("1");
            assertThat(History.replay(ledger.changes)).containsExactly("2 20");
            assertThat(node.query("SELECT DISTINCT status FROM system.relations"))
                    .containsExactly("running");
        }
    }

    @Test
    void whatReadsAFailingViewCommitsNoRowsThatItsQueryNeverHad() {
        String balance = "SELECT sum(x) AS x FROM (SELECT x FROM t UNION ALL SELECT -x FROM v) AS sides";
        define();
        run("CREATE MATERIALIZED VIEW balance AS " + balance, sink("copy", balance, "type = 'append-only'"), "FLUSH");
        node.faults.set(call -> {
            if (call.contains("/public/v-") && call.startsWith("before create")) {
                throw Faults.injected(call);
            }
        });
        run("UPDATE t SET x = 11 WHERE id = 1");
        for (int checkpoint = 0; checkpoint < 4; checkpoint++) {
            waitUnaided();
        }

        assertThat(about("v", "status")).isEqualTo("failing");
        assertThat(Rows.of(node.table("public.balance"))).containsExactly("0");
        assertThat(History.replay(Rows.of(node.table("out.copy")))).containsExactly("0");
        node.faults.heal();
        assertAllHave("1 11", "2 20");
        assertThat(Rows.of(node.table("public.balance"))).containsExactly("0");
    }

    @Test
    void aCreateThatIsUndoneStaysSoThoughItsSwapLandsLate() {
        run("CREATE TABLE t (x INT)");
        // The faults of the process that made the control table do not reach it.
        restart();
        List<String> calls = new ArrayList<>();
        node.faults.set(call -> {
            calls.add(call);
            boolean undoing = calls.stream()
                            .filter(made -> made.matches("after close .*/definitions/.*"))
                            .count()
                    > 2;
            if (calls.contains("after create table") && !undoing && call.startsWith("before commit")) {
                throw Faults.late(call);
            }
            if (call.startsWith("before dropTable")) {
                assertThat(node.faults.land()).isTrue();
            }
        });

        assertRefused("CREATE TABLE late (x INT)", "injected");
        node.faults.heal();
        assertThat(node.query("SHOW TABLES")).containsExactly("t");
    }

    @Test
    void aDamagedEpochRecordIsNamedAndNothingIsWrittenUntilItIsPutBack() throws IOException {
        define();
        node.close();
        Path record;
        try (Lake lake = world.lakeOf("")) {
            record = Path.of(
                    URI.create(new Control(lake, "default").latest().state().recordFile()));
        }
        byte[] intact = Files.readAllBytes(record);
        byte[] damaged = intact.clone();
        damaged[damaged.length / 2] ^= 1;
        Files.write(record, damaged);
        node = world.start();
        run("DELETE FROM t WHERE id = 1");

        assertRefused("FLUSH", record + " is damaged");
        TABLES.forEach(table -> assertThat(Rows.of(node.table(table))).containsExactly("1 10", "2 20"));
        Files.write(record, intact);
        waitUnaided();
        assertAllHave("2 20");
    }
}
