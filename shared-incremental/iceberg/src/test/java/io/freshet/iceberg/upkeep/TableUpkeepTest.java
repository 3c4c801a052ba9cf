package io.freshet.iceberg.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.read.Positions;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.write.Cluster;
import io.freshet.iceberg.write.DeleteFileWriter;
import io.freshet.iceberg.write.GenericRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableUpkeepTest {
    private static final TableIdentifier NAME = TableIdentifier.of("test", "readings");
    private static final Schema SCHEMA = Schema.of(new Field("id", Type.BIGINT), new Field("gap", Type.INTERVAL));
    private static final long HOUR = Duration.ofHours(1).toMillis();

    @TempDir
    Path home;

    private Lake lake;

    @BeforeEach
    void open() {
        lake = Lake.open(CatalogSpec.embedded(home));
    }

    @AfterEach
    void close() {
        lake.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void compactionKeepsTheRowsAndExpiryThenFreesEveryOldFile(int version) throws IOException {
        Table table = lake.create(NAME, SCHEMA, null, version, Map.of());
        List<String> files = append(table, FileChoice.MIN_FILES - 1);
        delete(table, files.get(0), 1);
        delete(table, files.get(0), 2);
        assertThat(TableUpkeep.compact(table, SCHEMA)).isFalse();
        append(table, 1);
        List<Object> before = GenericRows.read(table, SCHEMA);

        assertThat(TableUpkeep.compact(table, SCHEMA)).isTrue();
        assertThat(table.currentSnapshot().operation()).isEqualTo("replace");
        assertThat(table.currentSnapshot().summary())
                .containsEntry("total-data-files", "1")
                .containsEntry("total-delete-files", "0");
        // Iceberg frees a file when the snapshot that removed it expires, so one more must follow.
        table.newAppend().commit();
        assertThat(TableUpkeep.run(table, SCHEMA, System.currentTimeMillis() + 2 * HOUR))
                .isTrue();
        assertThat(table.snapshots()).hasSize(1);
        assertThat(dataFolder(table)).hasSize(1);
        assertThat(GenericRows.read(table, SCHEMA)).containsExactlyInAnyOrderElementsOf(before);

        TableImage idle = TableImage.of(table);
        assertThat(TableUpkeep.run(table, SCHEMA, System.currentTimeMillis() + 100 * HOUR))
                .isFalse();
        assertThat(TableImage.of(table)).isEqualTo(idle);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aDeleteThatOvertakesACompactionIsNotUndone(int version) throws IOException {
        Table stale = lake.create(NAME, SCHEMA, null, version, Map.of());
        List<String> files = append(stale, FileChoice.MIN_FILES);
        assertThat(stale.currentSnapshot()).isNotNull();
        Table table = lake.load(NAME).orElseThrow();
        delete(table, files.get(3), 0);
        List<Path> stored = dataFolder(table);

        assertThat(TableUpkeep.compact(stale, SCHEMA)).isFalse();
        assertThat(dataFolder(table)).isEqualTo(stored);
        assertThat(TableUpkeep.compact(table, SCHEMA)).isTrue();
        assertThat(GenericRows.read(table, SCHEMA)).hasSize(3 * FileChoice.MIN_FILES - 1);
    }

    @Test
    void aRoutineCompactionDoesNotWaitForOtherTablesLongOnes() {
        Table table = lake.create(NAME, SCHEMA, null, 2, Map.of());
        append(table, FileChoice.MIN_FILES);
        int turns = Compaction.COPIES.drainPermits();
        try {
            assertThat(TableUpkeep.compact(table, SCHEMA)).isFalse();
        } finally {
            Compaction.COPIES.release(turns);
        }

        assertThat(TableUpkeep.compact(table, SCHEMA)).isTrue();
        assertThat(GenericRows.read(table, SCHEMA)).hasSize(3 * FileChoice.MIN_FILES);
    }

    @Test
    void filesThatStayKeepTheirDeletesAndDanglingDeletesGo() {
        Table table = lake.create(NAME, SCHEMA, null, 2, Map.of("write.target-file-size-bytes", "20000"));
        Random random = new Random(1);
        String large = GenericRows.append(
                        table,
                        SCHEMA,
                        random.longs(5_000)
                                .mapToObj(id -> Arrays.asList(id, null))
                                .toList())
                .location();
        delete(table, large, 7);
        List<String> small = append(table, FileChoice.MIN_FILES + 1);
        delete(table, small.get(0), 0);
        table.newDelete().deleteFile(small.get(0)).commit();

        assertThat(TableUpkeep.compact(table, SCHEMA)).isTrue();
        assertThat(table.currentSnapshot().summary())
                .containsEntry("total-data-files", "2")
                .containsEntry("total-delete-files", "1");
        assertThat(GenericRows.read(table, SCHEMA)).hasSize(4_999 + 3 * FileChoice.MIN_FILES);
    }

    @Test
    void rowsKeepTheirLineageThroughCompactionsThatRunOnACluster() throws IOException {
        Table table = lake.create(NAME, SCHEMA, null, 3, Map.of());
        table.replaceSortOrder().desc("id").commit();
        Cluster cluster = new Cluster();

        for (int round = 1; round <= 2; round++) {
            delete(table, append(table, 3).get(1), 1);
            List<String> before = lineage(table);

            assertThat(TableUpkeep.rewrite(table, SCHEMA, cluster, Effort.FULL)).isTrue();

            assertThat(lineage(table)).hasSize(8 * round).isEqualTo(before).noneMatch(row -> row.contains("null"));
            assertThat(cluster.tasksRun()).isEqualTo(round);
        }
    }

    private static List<String> lineage(Table table) throws IOException {
        try (var rows = IcebergGenerics.read(table)
                .project(MetadataColumns.schemaWithRowLineage(table.schema()))
                .build()) {
            return Streams.stream(rows)
                    .map(row -> row.getField("id") + " " + row.getField("_row_id") + " "
                            + row.getField("_last_updated_sequence_number"))
                    .sorted()
                    .toList();
        }
    }

    @Test
    void aColumnThatAnotherEngineAddedSurvivesCompaction() {
        Table table = lake.create(NAME, SCHEMA, null, 2, Map.of());
        append(table, FileChoice.MIN_FILES);
        table.updateSchema().addColumn("note", Types.StringType.get()).commit();
        Schema notes = Schema.of(new Field("note", Type.VARCHAR));
        GenericRows.append(table, notes, List.of(List.of("kept")));
        assertThat(TableUpkeep.compact(table, SCHEMA)).isTrue();
        assertThat(GenericRows.read(table, notes)).contains(List.of("kept"));
    }

    @Test
    void aSnapshotStaysForTheRetentionAfterItWasReplaced() {
        Table table = lake.create(NAME, SCHEMA, null, 2, Map.of("history.expire.max-snapshot-age-ms", "0"));
        append(table, 3);
        List<Snapshot> snapshots = Lists.newArrayList(table.snapshots());
        long replaced = snapshots.get(2).timestampMillis();
        assertThat(TableUpkeep.expire(table, replaced - 1)).isTrue();
        assertThat(table.snapshots()).containsExactlyElementsOf(snapshots.subList(1, 3));
        assertThat(TableUpkeep.expire(table, replaced)).isTrue();
        assertThat(table.snapshots()).containsExactly(snapshots.get(2));
    }

    @Test
    void expiryHonoursTheTablesPropertiesAndTags() {
        Table table = lake.create(NAME, SCHEMA, null, 2, Map.of("history.expire.min-snapshots-to-keep", "2"));
        append(table, 1);
        table.manageSnapshots()
                .createTag("audit", table.currentSnapshot().snapshotId())
                .commit();
        append(table, 4);
        long now = System.currentTimeMillis();
        assertThat(TableUpkeep.expire(table, now + HOUR / 2)).isFalse();
        table.updateProperties()
                .set("history.expire.max-snapshot-age-ms", Long.toString(24 * HOUR))
                .commit();
        assertThat(TableUpkeep.expire(table, now + 23 * HOUR)).isFalse();
        table.updateProperties().set("gc.enabled", "false").commit();
        assertThat(TableUpkeep.expire(table, now + 48 * HOUR)).isFalse();
        table.updateProperties().remove("gc.enabled").commit();
        assertThat(TableUpkeep.expire(table, now + 48 * HOUR)).isTrue();
        assertThat(table.snapshots()).extracting(Snapshot::sequenceNumber).containsExactly(1L, 4L, 5L);
        assertThat(TableUpkeep.expire(table, now + 48 * HOUR)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"10000, 3600000", "2000, 998000", "100, 600000"})
    void frequentCommitsShortenTheDefaultRetention(long intervalMillis, long retentionMillis) {
        List<Long> commits = LongStream.range(0, 10_000)
                .mapToObj(age -> -age * intervalMillis)
                .toList();
        assertThat(Expiry.defaultRetention(commits, 0)).isEqualTo(retentionMillis);
    }

    private static List<String> append(Table table, int files) {
        List<String> locations = new ArrayList<>();
        for (int file = 0; file < files; file++) {
            List<List<Object>> rows = LongStream.range(3L * file, 3L * file + 3)
                    .mapToObj(id -> List.<Object>of(id, new Interval(1, -2, id)))
                    .toList();
            locations.add(GenericRows.append(table, SCHEMA, rows).location());
        }
        return locations;
    }

    private static void delete(Table table, String file, long position) {
        RowDelta commit =
                table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
        DeleteFileWriter.delete(table, commit, List.of(), Map.of(file, Positions.of(position)));
        commit.commit();
    }

    private static List<Path> dataFolder(Table table) throws IOException {
        try (Stream<Path> files = Files.list(Path.of(table.location().replaceFirst("^file:", ""), "data"))) {
            return files.sorted().toList();
        }
    }
}
