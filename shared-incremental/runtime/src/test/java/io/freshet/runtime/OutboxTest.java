package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.freshet.engine.sink.Sink;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.runtime.control.Control;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sinks that are paused, failing or hanging. Those into {@code far} are in another catalog. */
class OutboxTest extends OneProcess {
    private static final String UPSERT = "type = 'upsert'";

    @BeforeEach
    void define() {
        run("CREATE TABLE t (id INT PRIMARY KEY, x INT)", "INSERT INTO t VALUES (1, 10), (2, 20)");
    }

    private List<String> backpressure(String sink) {
        return node.execute("SHOW SINK BACKPRESSURE").text(ZoneOffset.UTC).stream()
                .filter(row -> row.get(0).equals(sink))
                .findFirst()
                .orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(strings = {"out.s", "far.s"})
    void aPausedSinkCommitsNothingSurvivesAKillAndCatchesUp(String table) throws IOException {
        run(world.sinkInto(table, "SELECT * FROM t", UPSERT), sink("other", "SELECT * FROM t", UPSERT));
        run("ALTER SINK s PAUSE", "UPDATE t SET x = 11 WHERE id = 1", "FLUSH", "DELETE FROM t WHERE id = 2", "FLUSH");
        crash();
        run("INSERT INTO t VALUES (3, 30)");

        assertThat(committed("out.other")).containsExactly("1 11", "3 30");
        assertThat(committed(table)).containsExactly("1 10", "2 20");
        assertThat(backpressure("s")).startsWith("s", "paused", "3", "4");

        world.outside(table, other -> other.compact(world.random));
        run("ALTER SINK s RESUME");
        assertThat(committed(table)).containsExactly("1 11", "3 30");
        run("DELETE FROM t WHERE id = 1");
        assertThat(committed(table)).containsExactly("3 30");
        assertThat(backpressure("s")).startsWith("s", "running", "0", "0", "0");
        world.run(400);
        assertThat(changeFiles()).isEmpty();
    }

    @Test
    void aLongPauseGrowsNeitherTheRecordNorTheMemoryInUse() throws IOException {
        int checkpoints = 140;
        Path events = source("events", "n INT", "");
        Ledger ledger = new Ledger();
        run(sink("s", "SELECT n FROM events", "type = 'append-only'"), ledger.sink("l", "SELECT n FROM events"));
        run("ALTER SINK s PAUSE", "ALTER SINK l PAUSE");
        long used = 0;
        for (int n = 0; n < checkpoints; n++) {
            append(events, "{\"n\":" + n + "}");
            run("FLUSH");
            used = n == 0 ? node.budget.used() : used;
        }

        assertThat(node.budget.used()).isLessThanOrEqualTo(used);
        try (Lake lake = world.lakeOf("")) {
            assertThat(new Control(lake, "default")
                            .withRecord(record -> record)
                            .jobs()
                            .values())
                    .allSatisfy(
                            job -> assertThat(job.output().outbox().entries()).hasSizeLessThan(checkpoints / 2));
        }
        crash();
        // The first checkpoint of a process is followed by a sweep.
        run("FLUSH");
        world.run(400);
        assertThat(backpressure("l")).startsWith("l", "paused", "" + checkpoints, "" + checkpoints);
        run("ALTER SINK s RESUME", "ALTER SINK l RESUME");

        List<String> all =
                IntStream.range(0, checkpoints).mapToObj(Integer::toString).toList();
        assertThat(committed("out.s")).isEqualTo(Rows.sorted(all));
        assertThat(ledger.changes)
                .map(change -> change.substring(0, change.indexOf(' ')))
                .isEqualTo(all);
        run("FLUSH");
        world.run(11_000);
        assertThat(changeFiles()).isEmpty();
    }

    @Test
    void changesThatWereQueuedBeforeANewColumnStillFit() {
        run(
                sink("s", "SELECT * FROM t", UPSERT),
                "ALTER SINK s PAUSE",
                "INSERT INTO t VALUES (3, 30), (4, 40)",
                "FLUSH");
        run("ALTER TABLE t ADD COLUMN y INT", "UPDATE t SET y = 1 WHERE id IN (1, 3)", "ALTER SINK s RESUME");

        assertThat(committed("out.s")).containsExactly("1 10 1", "2 20 NULL", "3 30 1", "4 40 NULL");
    }

    @Test
    void aFailingCatalogsSinkQueuesItsChangesAndCatchesUpUnaided() {
        run(world.sinkInto("far.s", "SELECT * FROM t", UPSERT), sink("other", "SELECT * FROM t", UPSERT));
        node.faults.set(call -> {
            if (call.contains("/far/") || call.contains("far.s")) {
                throw Faults.injected(call);
            }
        });
        run("DELETE FROM t WHERE id = 1");
        assertRefused("FLUSH", "sink \"s\"");
        run("INSERT INTO t VALUES (3, 30)");
        world.run(11_000);

        assertThat(Rows.of(node.table("out.other"))).containsExactly("2 20", "3 30");
        assertThat(backpressure("s"))
                .startsWith("s", "failing", "2", "2")
                .last()
                .asString()
                .contains("injected");
        node.faults.heal();
        world.skip(30_000);
        world.run(2000);
        assertThat(Rows.of(node.table("far.s"))).containsExactly("2 20", "3 30");
        assertThat(backpressure("s")).startsWith("s", "running", "0");
    }

    @Test
    void aStoreThatHangsInAWriteHoldsNoViewOrSinkBack() {
        run(
                world.sinkInto("far.s", "SELECT * FROM t", UPSERT),
                world.sinkInto("far.other", "SELECT * FROM t", UPSERT),
                "CREATE MATERIALIZED VIEW v AS SELECT sum(x) FROM t");
        List<String> seen = new ArrayList<>();
        node.faults.set(call -> {
            if (call.contains("/far/s/data/") && seen.isEmpty()) {
                seen.add("hanging");
                node.meanwhile(() -> {
                    run("DELETE FROM t WHERE id < 3");
                    seen.addAll(rows("v"));
                    world.run(15_000);
                    seen.addAll(Rows.of(node.table("far.other")));
                });
            }
        });
        run("INSERT INTO t VALUES (3, 30)");
        world.run(11_000);

        assertThat(seen).containsExactly("hanging", "30", "3 30");
        assertThat(committed("far.s")).containsExactly("3 30");
    }

    @Test
    void aConnectorGetsEachEpochOnceThoughItsReplyIsLostAndItsProcessKilled() {
        Ledger ledger = new Ledger();
        run(ledger.sink("l", "SELECT * FROM t WHERE id = 1"));
        ledger.hook = call -> {
            if (call.startsWith("after")) {
                throw Faults.injected(call);
            }
        };
        run("UPDATE t SET x = 11");
        assertRefused("FLUSH", "sink \"l\"");
        ledger.hook = call -> {};
        crash();
        run("DELETE FROM t", "DROP SINK l");

        assertThat(ledger.changes)
                .map(change -> change.substring(0, change.lastIndexOf(' ')))
                .containsExactly("1 10 Insert", "1 10 UpdateDelete", "1 11 UpdateInsert", "1 11 Delete");
    }

    @Test
    void aSlowSweepSparesTheRecordThatAmendsItsCheckpoint() {
        run(world.sinkInto("far.s", "SELECT * FROM t", UPSERT));
        restart();
        List<String> seen = new ArrayList<>();
        node.faults.set(call -> {
            if (call.startsWith("before listPrefix")) {
                node.faults.heal();
                node.meanwhile(() -> world.run(2000));
                seen.addAll(Rows.of(node.table("far.s")));
            }
        });
        run("INSERT INTO t VALUES (3, 30)");
        for (int tick = 0; tick < 1000 && seen.isEmpty(); tick++) {
            world.tick();
        }
        assertThat(seen).contains("3 30");

        crash();

        assertThat(committed("far.s")).containsExactly("1 10", "2 20", "3 30");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTargetThatForgetsItsEpochDuringADowntimeGetsNothingTwice(boolean killed) {
        Ledger ledger = new Ledger();
        run(ledger.sink("l", "SELECT * FROM t"), "INSERT INTO t VALUES (3, 30)");
        if (killed) {
            run("FLUSH");
            world.run(1200);
            crash();
        } else {
            restart();
        }
        ledger.epoch = Sink.NO_EPOCH;

        run("INSERT INTO t VALUES (4, 40)", "FLUSH");

        assertThat(ledger.changes).map(change -> change.charAt(0)).containsExactlyInAnyOrder('1', '2', '3', '4');
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 6})
    void aTargetThatIsAheadOfARestoredRecordStaysRefusedWhenTheEpochsPassIt(int lead) {
        Ledger ledger = new Ledger();
        run(ledger.sink("l", "SELECT * FROM t"));
        restart();
        ledger.epoch += lead;

        for (int id = 3; id < 7; id++) {
            run("INSERT INTO t VALUES (" + id + ", 0)");
            assertRefused("FLUSH", "sink \"l\"", "holds epoch " + ledger.epoch, "restored");
        }
        restart();

        assertRefused("FLUSH", "holds epoch " + ledger.epoch);
        assertThat(ledger.changes).hasSize(2);
    }

    @Test
    void aDamagedChangeFileStopsItsSinkByName() throws IOException {
        Ledger ledger = new Ledger();
        run(ledger.sink("l", "SELECT * FROM t"), "ALTER SINK l PAUSE", "INSERT INTO t VALUES (3, 30)", "FLUSH");
        world.run(400);
        Path file = Iterables.getOnlyElement(changeFiles());
        byte[] bytes = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(bytes, bytes.length - 1));

        run("ALTER SINK l RESUME");

        assertRefused("FLUSH", file.getFileName() + " is damaged");
        assertThat(ledger.changes).hasSize(2);
    }

    @Test
    void sinksCommitTheSameEpochsAndAPausedOneIsLeftOutOfThem() {
        List<String> tables = List.of("out.a", "out.b", "far.c");
        tables.forEach(table -> run(world.sinkInto(table, "SELECT * FROM t", UPSERT)));
        run("INSERT INTO t VALUES (3, 30)");
        world.run(12_000);
        String epoch = node.table("out.a").currentSnapshot().summary().get("freshet.epoch");
        assertThat(tables)
                .allSatisfy(
                        table -> assertThat(node.table(table).currentSnapshot().summary())
                                .containsEntry("freshet.epoch", epoch));
        List<String> snapshots = tables.stream()
                .map(table -> "" + node.table(table).currentSnapshot().snapshotId())
                .toList();

        run("ALTER SINK b PAUSE", "DELETE FROM t", "FLUSH");
        String complete =
                "SELECT max(epoch) FROM (SELECT epoch FROM system.epochs GROUP BY epoch HAVING count(*) = 3) AS e";
        assertThat(node.query(complete)).containsExactly(epoch);
        assertThat(world.start("maintain", "false")
                        .query("SELECT snapshot_id FROM system.epochs WHERE epoch = " + epoch + " ORDER BY name"))
                .isEqualTo(snapshots);
        run("ALTER SINK b RESUME", "FLUSH");
        assertThat(Long.parseLong(node.query(complete).get(0))).isGreaterThan(Long.parseLong(epoch));
    }
}
