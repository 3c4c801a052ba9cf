package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import io.freshet.engine.Options;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.read.TableImage;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VacuumTest extends OneProcess {
    private static final String UPSERT = "type = 'upsert', primary_key = 'id'";

    @BeforeEach
    void define() {
        run(
                "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
                "CREATE MATERIALIZED VIEW v AS SELECT id, n * 2 AS n FROM t",
                sink("s", "SELECT * FROM t", UPSERT + ", sorted_by = 'n'"),
                sink("far", "SELECT * FROM t", UPSERT + ", warehouse.path = '" + home.resolve("far") + "'"),
                "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)",
                "FLUSH",
                "INSERT INTO t VALUES (4, 4), (2, 20)",
                "FLUSH",
                "DELETE FROM t WHERE id = 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"VACUUM", "VACUUM FULL"})
    void everyTableIsLeftInOneFileAndGoesOnTakingChanges(String statement) {
        assertThat(node.execute(statement).notices()).isEmpty();

        assertThat(Stream.of("public.t", "public.v", "out.s").map(this::files)).containsOnly("1 data, 0 delete");
        assertThat(Rows.of(node.table("out.s"))).containsExactly("2 20", "3 3", "4 4");
        crash();
        run("UPDATE t SET id = id + 1");
        assertThat(committed("public.v")).containsExactly("3 40", "4 6", "5 8");
        assertThat(committed("out.s")).containsExactly("3 20", "4 3", "5 4");
    }

    @Test
    void aVacuumBehindARoutineCompactionDoesNotWaitForTheCheckpointInterval() {
        node.close();
        node = world.start("checkpoint.interval", "1h");
        run("DROP SINK far", "DROP MATERIALIZED VIEW v");
        for (int commits = 3; commits <= 5; commits++) {
            for (int commit = 0; commit < commits; commit++) {
                int id = 100 * commits + commit;
                run("FLUSH", "INSERT INTO t VALUES (%d, 0), (%d, 99)".formatted(id, -id));
            }
            long start = world.nowMillis();
            run("VACUUM FULL s");
            assertThat(world.nowMillis() - start).isLessThan(10_000);
            assertThat(files("out.s")).isEqualTo("1 data, 0 delete");
        }
    }

    @Test
    void anotherProcessAsksTheMaintainerAndOnlyForWhatItNames() {
        World.Node guest = world.start("maintain", "false");

        guest.run("VACUUM s", "VACUUM FULL far");

        assertThat(files("out.s")).isEqualTo("1 data, 0 delete");
        assertThat(files("public.t")).startsWith("2 data");
        try (Lake far = Lake.open(CatalogSpec.fromOptions(
                new Options("far", Map.of("warehouse.path", home.resolve("far").toString()))))) {
            assertThat(files(far.load(TableIdentifier.parse("out.far")).orElseThrow()))
                    .isEqualTo("1 data, 0 delete");
        }
    }

    @Test
    void snapshotsPastTheirRetentionGoUnlessAReaderIsBehind() {
        run("FLUSH");
        node.close();
        world.skip(Duration.ofHours(2).toMillis());
        node = world.start("maintain", "false");

        assertThat(node.execute("VACUUM t").notices())
                .singleElement()
                .asString()
                .contains("is behind");
        assertThat(node.table("public.t").snapshots()).hasSizeGreaterThan(3);

        restart();
        run("VACUUM t", "VACUUM s");
        assertThat(node.table("public.t").snapshots()).hasSize(1);
        assertThat(node.table("out.s").snapshots())
                .extracting(Snapshot::operation)
                .containsOnly("delete", "replace");
        assertThat(rows("v")).containsExactly("2 40", "3 6", "4 8");
    }

    @Test
    void stateSurvivesACleanupOfAllThatNoTableLists() throws IOException {
        run("FLUSH");
        node.close();
        outside(lake -> {
            for (String name : List.of("freshet_system.control_default", "public.t", "public.v", "out.s")) {
                Table table = lake.load(TableIdentifier.parse(name)).orElseThrow();
                Set<String> listed = new HashSet<>(Set.of(
                        TableImage.of(table).metadataLocation(),
                        table.currentSnapshot().manifestListLocation()));
                table.currentSnapshot().allManifests(table.io()).forEach(manifest -> listed.add(manifest.path()));
                table.newScan().planFiles().forEach(task -> {
                    listed.add(task.file().location());
                    task.deletes().forEach(deletes -> listed.add(deletes.location()));
                });
                Streams.stream(((SupportsPrefixOperations) table.io()).listPrefix(table.location() + "/"))
                        .map(FileInfo::location)
                        .filter(file -> !listed.contains(file))
                        .toList()
                        .forEach(table.io()::deleteFile);
            }
        });
        node = world.start();

        run("DELETE FROM t WHERE id = 3");

        assertThat(committed("out.s")).containsExactly("2 20", "4 4");
        assertThat(committed("public.v")).containsExactly("2 40", "4 8");
    }

    @Test
    void whatHasNoTableOrCannotRunIsNamed() throws IOException {
        source("events", "id INT", "");
        run("ALTER SINK s PAUSE");

        assertRefused("VACUUM s", "cannot vacuum sink \"s\" while it is paused");
        assertThat(node.execute("VACUUM").notices()).containsExactly("sink \"s\" was left out, because it is paused");
        assertRefused("VACUUM events", "source \"events\", which writes no Iceberg table");
        assertRefused("VACUUM fat", "does not exist", "far");
    }

    private String files(String table) {
        return files(node.table(table));
    }

    private static String files(Table table) {
        Map<String, String> summary = table.currentSnapshot().summary();
        return summary.get("total-data-files") + " data, " + summary.get("total-delete-files") + " delete";
    }
}
