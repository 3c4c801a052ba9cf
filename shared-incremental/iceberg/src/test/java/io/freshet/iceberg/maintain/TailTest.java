package io.freshet.iceberg.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.memory.MemoryBudget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TailTest extends TableFixture {
    private static final long HOUR = Duration.ofHours(1).toMillis();

    @Test
    void aCommitCarriesItsEpochAndNothingNewMeansNoCommit() {
        createTable(2);
        Pipeline pipeline = start(Mode.KEYED, null);
        pipeline.flush(List.of(plus(row(1, "a"))));
        Snapshot first = head();
        assertThat(first.summary()).containsEntry("freshet.epoch", "1");
        assertThat(other.table().properties()).containsEntry("freshet.epoch", "1");
        assertThat(((HasTableOperations) other.table()).operations().current().previousFiles())
                .hasSize(1);

        pipeline.step(List.of(plus(row(2, "brief"))), true, false);
        pipeline.flush(List.of(minus(row(2, "brief"))));

        assertThat(head()).isEqualTo(first);
        assertThat(pipeline.maintained().dirty()).isFalse();
    }

    @Test
    void onlyRecordedChangesAreCommitted() {
        createTable(2);
        Pipeline pipeline = start(Mode.KEYED, null);
        pipeline.record(List.of(plus(row(1, "recorded"))));
        pipeline.step(List.of(plus(row(2, "checkpointed"))), true, true);
        pipeline.step(List.of(plus(row(3, "in memory"))), true, false);

        pipeline.runTask(Pipeline.PUBLISH);

        assertThat(other.rows()).containsExactly(row(1, "recorded"));
        assertThat(pipeline.rows()).hasSize(3);
    }

    @Test
    void memoryRowsAreBounded() {
        createTable(2);
        budget = new MemoryBudget(4 << 20);
        Pipeline pipeline = start(Mode.APPEND, null);
        Delta rows = JavaValues.inserts(
                SCHEMA.types(),
                IntStream.range(0, 500).mapToObj(id -> row(id, "name")).toList());
        for (int step = 0; step < 40; step++) {
            pipeline.step(List.of(rows), true, false);
            assertThat(pipeline.maintained().memoryRows().stream()
                            .mapToLong(Delta::retainedBytes)
                            .sum())
                    .isLessThanOrEqualTo(budget.limit() / 32);
        }

        assertThat(pipeline.maintained().image().staged()).hasSizeBetween(2, 10);
        assertThat(pipeline.rows())
                .hasSize(500)
                .allSatisfy((row, copies) -> assertThat(copies).isEqualTo(40));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void aFileThatLosesItsLastRowLeavesTheTableWithItsDeletes(int formatVersion) {
        createTable(formatVersion);
        Pipeline pipeline = start(Mode.KEYED.spec(), 1, null);
        pipeline.flush(List.of(plus(row(1, "a"), row(2, "b"))));
        pipeline.flush(List.of(minus(row(1, "a"))));
        pipeline.flush(List.of(minus(row(2, "b"))));

        assertThat(head().summary()).containsEntry("total-data-files", "0").containsEntry("total-delete-files", "0");
    }

    @Test
    void anAbandonedFileIsDeletedOnlyOnceARecordListsIt() {
        createTable(2);
        Pipeline pipeline = start(Mode.KEYED, null);
        pipeline.record(List.of(plus(row(1, "a"))));
        String staged = pipeline.maintained().image().staged().get(0).location();
        pipeline.record(List.of(minus(row(1, "a"))));
        LongStream.range(0, 3).forEach(hour -> pipeline.runTask(new Duties(true, true, true, hour * HOUR)));
        assertThat(other.table().io().newInputFile(staged).exists()).isTrue();

        pipeline.record(List.of());
        LongStream.range(3, 5).forEach(hour -> pipeline.runTask(new Duties(true, true, true, hour * HOUR)));

        assertThat(other.table().io().newInputFile(staged).exists()).isFalse();
        assertThat(head()).isNull();
    }

    @Test
    void ourCompactionFinishesUnderConstantUpdates() {
        createTable(3);
        Pipeline pipeline = start(Mode.KEYED, null);
        String[] names = new String[60];
        Random random = new Random(1);
        for (int round = 0; round < 45; round++) {
            Optional<Task> task = pipeline.maintained().nextTask(new Duties(true, true, true, round));
            List<Delta> changes = new ArrayList<>();
            for (int update = 0; update < 8; update++) {
                int id = random.nextInt(names.length);
                if (names[id] != null) {
                    changes.add(minus(row(id, names[id])));
                }
                names[id] = round + "." + update;
                changes.add(plus(row(id, names[id])));
            }
            pipeline.record(changes);
            task.ifPresent(work -> work.run().run());
        }
        pipeline.flush(List.of());

        assertThat(other.rows())
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, names.length)
                        .filter(id -> names[id] != null)
                        .mapToObj(id -> row(id, names[id]))
                        .toList());
        assertThat(other.table().snapshots())
                .filteredOn(snapshot -> snapshot.operation().equals("replace"))
                .hasSizeGreaterThan(1);
    }
}
