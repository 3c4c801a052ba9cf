package io.freshet.iceberg.maintain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.freshet.engine.data.Delta;
import io.freshet.iceberg.upkeep.Effort;
import io.freshet.iceberg.upkeep.Orphans;
import io.freshet.iceberg.upkeep.TableUpkeep;
import io.freshet.iceberg.write.GenericRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What upkeep makes of a table that nobody else looks after. */
class UnattendedTableTest extends TableFixture {
    private static final int COMMITS = Integer.getInteger("commits", 45);
    private static final int KEYS = 10_000;
    private static final long HOUR = Duration.ofHours(1).toMillis();

    @Test
    void underConstantUpdatesCompactionFinishesAndFilesAndMetadataStayBounded() throws IOException {
        createTable(2);
        other.table()
                .updateProperties()
                .set("history.expire.max-snapshot-age-ms", "0")
                .set("write.metadata.previous-versions-max", "5")
                .commit();
        String[] names = new String[KEYS];
        Arrays.fill(names, "first");
        Pipeline pipeline = start(Mode.KEYED, null);
        pipeline.flush(List.of(plus(rows(names))));
        Random random = new Random(1);
        int compactions = 0;

        for (int commit = 0; commit < COMMITS; commit++) {
            pipeline.record(update(names, random));
            Runnable completion = pipeline.maintained()
                    .nextTask(new Duties(true, true, true, System.currentTimeMillis()))
                    .map(Task::run)
                    .orElse(() -> {});
            pipeline.step(update(names, random), true, false);
            completion.run();
            compactions += head().operation().equals("replace") ? 1 : 0;
        }
        pipeline.flush(List.of());

        assertThat(compactions).isGreaterThanOrEqualTo(COMMITS / 15);
        assertThat(other.rows()).hasSize(KEYS).allMatch(Set.of((Object[]) rows(names))::contains);
        assertThat(other.files()).hasSizeLessThan(40);
        assertThat(other.table().snapshots()).hasSizeLessThan(16);
        assertThat(files("metadata")).hasSizeLessThan(100);
        assertThat(files("data")).hasSizeLessThan(350);
    }

    @Test
    void anIdleHourAddsNoSnapshotAndAReaderWithinRetentionFinishes() {
        createTable(2);
        Pipeline pipeline = start(Mode.KEYED, null);
        for (int id = 0; id < 8; id++) {
            pipeline.flush(List.of(plus(row(id, "kept"))));
        }
        long read = head().snapshotId();
        vacuum(pipeline, Effort.VACUUM, System.currentTimeMillis());
        Snapshot compacted = head();

        for (int minute = 1; minute < 60; minute++) {
            pipeline.record(List.of());
            pipeline.runTask(new Duties(true, true, true, compacted.timestampMillis() + minute * 60_000L));
        }

        assertThat(head()).isEqualTo(compacted);
        assertThat(other.files()).hasSize(1);
        assertThat(IcebergGenerics.read(other.table()).useSnapshot(read).build())
                .hasSize(8);
    }

    @Test
    void noRowComesBackIfAnotherEngineCompactsBetweenTheStagingOfItsDeleteAndTheCommit() {
        createTable(2);
        Pipeline pipeline = start(Mode.KEYED, null);
        pipeline.flush(List.of(plus(row(1, "gone"), row(2, "old"), row(3, "kept"))));
        pipeline.record(List.of(minus(row(1, "gone"), row(2, "old")), plus(row(2, "new"))));

        other.compact();
        pipeline.flush(List.of());

        assertThat(other.rows()).containsExactlyInAnyOrder(row(2, "new"), row(3, "kept"));
    }

    @Test
    void theSearchForOrphansTakesOnlyWhatADeadProcessLeft() throws IOException {
        createTable(2);
        Pipeline dead = start(Mode.KEYED, null);
        dead.flush(List.of(plus(row(1, "old"), row(2, "kept"))));
        Pipeline.Saved saved = dead.flush(List.of(minus(row(1, "old"))));
        List<Path> before = files("data");
        dead.step(List.of(plus(row(3, "lost"))), true, true);
        List<Path> lost = new ArrayList<>(files("data"));
        lost.removeAll(before);
        Path foreign = Files.writeString(lost.get(0).resolveSibling(UUID.randomUUID() + ".parquet"), "theirs");
        Pipeline pipeline = start(Mode.KEYED, saved);
        pipeline.record(List.of());
        pipeline.record(List.of(plus(row(4, "recorded"))));
        pipeline.step(List.of(plus(row(5, "not recorded"))), true, true);
        List<Path> all = files("data");
        other.table().refresh();
        Orphans.Staged staged = new Orphans.Staged(Set.of(), pipeline.epoch());
        assertThat(Orphans.remove(other.table(), staged, System.currentTimeMillis() + HOUR))
                .isZero();

        pipeline.maintained().vacuum(Effort.ROUTINE);
        pipeline.runTask(new Duties(false, true, true, System.currentTimeMillis() + 25 * HOUR));

        assertThat(Sets.difference(Set.copyOf(all), Set.copyOf(files("data")))).isEqualTo(Set.copyOf(lost));
        assertThat(foreign).exists();
        pipeline.flush(List.of());
        assertThat(other.rows()).containsExactlyInAnyOrder(row(2, "kept"), row(4, "recorded"), row(5, "not recorded"));
    }

    @Test
    void theManifestsOfAnyLostCommitAreOrphans() throws IOException {
        createTable(2);
        other.insert(List.of(row(1, "kept")));
        List<Path> before = files("metadata");
        other.table()
                .newFastAppend()
                .appendFile(GenericRows.stage(other.table(), SCHEMA, List.of(row(2, "lost")))
                        .toDataFile(other.table()))
                .apply();

        assertThat(Orphans.remove(other.table(), Orphans.Staged.UNKNOWN, System.currentTimeMillis() + 25 * HOUR))
                .isEqualTo(3);

        assertThat(files("metadata")).containsExactlyInAnyOrderElementsOf(before);
        assertThat(other.rows()).containsExactly(row(1, "kept"));
    }

    @Test
    void aFileThatStayedStagedForDaysAndWasTakenForAnOrphanIsNeverCommitted() {
        createTable(2);
        Pipeline pipeline = start(Mode.KEYED.spec(), 1, null);
        pipeline.flush(List.of(plus(row(1, "kept"))));
        pipeline.record(List.of(plus(row(2, "staged"))));
        String staged =
                pipeline.maintained().record().tail().get(0).staged().get(0).location();
        other.table().io().deleteFile(staged);

        assertThatThrownBy(
                        () -> pipeline.runTask(new Duties(true, false, false, System.currentTimeMillis() + 73 * HOUR)))
                .hasMessageContainingAll(staged, "is gone");
        assertThat(other.rows()).containsExactly(row(1, "kept"));
    }

    @ParameterizedTest
    @EnumSource(names = {"ROUTINE", "FULL"})
    void overlappingFilesOfASortedTableAreSortedTogetherOnce(Effort effort) {
        createTable(2);
        other.table().replaceSortOrder().asc("id").commit();
        other.table()
                .updateProperties()
                .set("write.target-file-size-bytes", "60000")
                .commit();
        Pipeline pipeline = start(Mode.APPEND.spec(), 1, null);
        Random random = new Random(1);
        for (int commit = 0; commit < 6; commit++) {
            pipeline.flush(List.of(plus(Stream.generate(() -> row(random.nextInt(1_000_000), "n" + random.nextLong()))
                    .limit(5_000)
                    .toArray(List<?>[]::new))));
        }
        assertThat(filesWithId(500_000)).isEqualTo(6);

        vacuum(pipeline, effort, 0);
        Snapshot sorted = head();
        vacuum(pipeline, effort == Effort.FULL ? effort : Effort.ROUTINE, 0);

        assertThat(filesWithId(500_000)).isEqualTo(1);
        assertThat(other.files()).hasSizeGreaterThan(2);
        assertThat(other.rows()).hasSize(30_000);
        assertThat(head()).isEqualTo(sorted);
    }

    @Test
    void theManifestsOfAnotherEnginesFastAppendsAreMerged() {
        createTable(2);
        Table table = other.table();
        table.updateProperties().set("write.target-file-size-bytes", "1").commit();
        for (int id = 0; id < 32; id++) {
            table.newFastAppend()
                    .appendFile(GenericRows.stage(table, SCHEMA, List.of(row(id, "a")))
                            .toDataFile(table))
                    .commit();
        }

        assertThat(TableUpkeep.run(table, SCHEMA, 0)).isTrue();

        assertThat(head().dataManifests(table.io())).hasSize(1);
        assertThat(other.files()).hasSize(32);
    }

    @Test
    void aBackfillsManyFilesAreMergedAtOnce() {
        createTable(2);
        Pipeline pipeline = start(Mode.KEYED.spec(), 1, null);
        for (int id = 0; id < 8; id++) {
            pipeline.step(List.of(plus(row(id, "a"))), false, true);
        }
        pipeline.flush(List.of());

        pipeline.runTask(new Duties(true, true, true, 0));

        assertThat(other.files()).hasSize(1);
        assertThat(pipeline.maintained().needsStep()).isTrue();
    }

    private static void vacuum(Pipeline pipeline, Effort effort, long nowMillis) {
        pipeline.maintained().vacuum(effort);
        pipeline.runTask(new Duties(false, true, true, nowMillis));
        pipeline.record(List.of());
        assertThat(pipeline.maintained().vacuuming()).isFalse();
    }

    private int filesWithId(long id) {
        other.table().refresh();
        return Iterables.size(
                other.table().newScan().filter(Expressions.equal("id", id)).planFiles());
    }

    private static List<?>[] rows(String[] names) {
        return IntStream.range(0, names.length)
                .mapToObj(id -> row(id, names[id]))
                .toArray(List<?>[]::new);
    }

    private static List<Delta> update(String[] names, Random random) {
        List<Delta> changes = new ArrayList<>();
        random.ints(0, names.length).distinct().limit(10).forEach(id -> {
            changes.add(minus(row(id, names[id])));
            names[id] = "n" + random.nextInt();
            changes.add(plus(row(id, names[id])));
        });
        return changes;
    }

    private List<Path> files(String folder) throws IOException {
        try (Stream<Path> files = Files.list(Path.of(other.table().location().replaceFirst("^file:", ""), folder))) {
            return files.toList();
        }
    }
}
