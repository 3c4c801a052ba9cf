package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What commonly goes wrong in Iceberg output, for a sink that writes directly and for one in another catalog. */
class IcebergOutputTest extends OneProcess {
    @ParameterizedTest
    @ValueSource(strings = {"out.s", "far.s"})
    @Retention(RetentionPolicy.RUNTIME)
    @interface BothWays {}

    @BeforeEach
    void define() {
        run(
                "CREATE TABLE t (id INT PRIMARY KEY, city VARCHAR, amount DECIMAL(12,2))",
                "INSERT INTO t VALUES (1, 'Oslo', 1.50), (2, NULL, 2.25), (3, NULL, 4)");
    }

    private void mirror(String table, String query, String options) {
        run(world.sinkInto(table, query, "type = 'upsert'" + options));
    }

    /** Lets the changes so far be checkpointed, well before a commit that is due every minute. */
    private void stage(String table) {
        world.run(11_000);
        assertThat(Rows.of(node.table(table))).hasSize(3);
    }

    @BothWays
    void anUpdateAndADeleteLeaveTwoRowsAndNoEqualityDelete(String table) {
        mirror(table, "SELECT id, city FROM t", "");
        run("UPDATE t SET city = 'Rome' WHERE id = 2", "DELETE FROM t WHERE id = 3");

        assertThat(committed(table)).containsExactly("1 Oslo", "2 Rome");
        assertThat(node.table(table).currentSnapshot().summary()).containsEntry("total-equality-deletes", "0");
    }

    @BothWays
    void noRowComesBackAfterAnOutsideCompactionBeforeItsDeleteIsCommitted(String table) throws IOException {
        mirror(table, "SELECT id FROM t", ", commit_checkpoint_interval = 60");
        run("DELETE FROM t WHERE id = 2");
        stage(table);
        world.outside(table, other -> other.compact(world.random));

        assertThat(committed(table)).containsExactly("1", "3");
    }

    @BothWays
    void aRowWhosePartitionValueChangesIsOnlyInTheNewPartition(String table) {
        mirror(table, "SELECT id, city FROM t WHERE id = 1", ", partition_by = 'city'");
        run("UPDATE t SET city = 'Rome'");

        assertThat(committed(table)).containsExactly("1 Rome");
        assertThat(node.table(table).newScan().planFiles())
                .map(task -> task.file().partition().get(0, String.class))
                .containsExactly("Rome");
    }

    @BothWays
    void movingEveryKeyOntoTheNextKeepsAllRows(String table) {
        run("DELETE FROM t", "INSERT INTO t SELECT n, NULL, n FROM generate_series(1, 10000) AS g(n)");
        mirror(table, "SELECT id, amount FROM t", "");
        run("UPDATE t SET id = id + 1");

        assertThat(committed(table))
                .isEqualTo(Rows.sorted(IntStream.rangeClosed(1, 10_000)
                        .mapToObj(n -> (n + 1) + " " + n)
                        .toList()));
    }

    @BothWays
    void aPauseOfDaysLeavesNothingForAnotherEnginesOrphanCleanup(String table) throws IOException {
        mirror(table, "SELECT id FROM t", ", commit_checkpoint_interval = 60");
        run("INSERT INTO t VALUES (4, 'Lima', 1)");
        stage(table);
        run("ALTER SINK s PAUSE", "INSERT INTO t VALUES (5, 'Bonn', 1)", "FLUSH");
        node.close();
        world.skip(Duration.ofDays(8).toMillis());
        world.outside(table, OutsideWriter::removeOrphans);
        node = world.start();
        run("ALTER SINK s RESUME", "DELETE FROM t WHERE id = 1");

        assertThat(committed(table)).containsExactly("2", "3", "4", "5");
    }

    @BothWays
    void aDecimalKeepsItsScaleAndTheNullGroupIsUpserted(String table) {
        mirror(table, "SELECT city, max(amount) AS most FROM t GROUP BY city", "");
        run("UPDATE t SET amount = 4.10 WHERE id = 2", "FLUSH");

        assertThat(node.table(table).schema().findType("most")).hasToString("decimal(12, 2)");
        assertThat(Rows.records(node.table(table)))
                .map(row -> row.get(0) + " " + row.get(1))
                .containsExactlyInAnyOrder("Oslo 1.50", "null 4.10");
    }

    @BothWays
    void anExistingTableGainsNewColumnsAndRefusesAnotherType(String table) {
        mirror(table, "SELECT id FROM t", "");
        run("DROP SINK s");
        assertRefused(
                world.sinkInto(table, "SELECT city AS id FROM t", "type = 'upsert', primary_key = 'id'"),
                "\"id\"",
                table);
        mirror(table, "SELECT id, city FROM t", "");

        assertThat(committed(table)).containsExactly("1 Oslo", "2 NULL", "3 NULL");
    }
}
