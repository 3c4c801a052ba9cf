package io.freshet.engine.keyed;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.WeightedRow;
import io.freshet.engine.plan.PlanNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {
    private static final List<WeightedRow> CHANGES = List.of(
            WeightedRow.of(1, 1L, "new"),
            WeightedRow.of(-1, 1L, "old"),
            WeightedRow.of(1, 2L, "added"),
            WeightedRow.of(-1, 3L, "removed"),
            WeightedRow.of(-1, 4L, "fleeting"),
            WeightedRow.of(1, 4L, "fleeting"));

    @TempDir
    Path directory;

    private RunningOperator start(List<Integer> key, boolean marked) {
        PlanNode.History node = new PlanNode.History(1, RunningOperator.INPUT, key, marked);
        return new RunningOperator(node, context -> new History(node, context), 0, directory);
    }

    @Test
    void aRemovalAndAnAdditionOfOneKeyAreAnUpdateInThatOrder() {
        try (RunningOperator history = start(RunningOperator.KEY, true)) {
            assertThat(history.step()).isEmpty();
            WeightedRow before = WeightedRow.of(1, 1L, "old", "UpdateDelete", 2L);
            WeightedRow after = WeightedRow.of(1, 1L, "new", "UpdateInsert", 2L);
            assertThat(history.step(CHANGES))
                    .containsExactlyInAnyOrder(
                            before,
                            after,
                            WeightedRow.of(1, 2L, "added", "Insert", 2L),
                            WeightedRow.of(1, 3L, "removed", "Delete", 2L))
                    .containsSubsequence(before, after);
        }
    }

    @Test
    void withoutAKeyNothingIsAnUpdateAndCopiesAreKept() {
        try (RunningOperator history = start(null, true)) {
            assertThat(history.step(WeightedRow.of(2, 1L, "new"), WeightedRow.of(-3, 1L, "old")))
                    .containsExactlyInAnyOrder(
                            WeightedRow.of(2, 1L, "new", "Insert", 1L), WeightedRow.of(3, 1L, "old", "Delete", 1L));
        }
    }

    @Test
    void unmarkedItGivesOnlyTheNewVersions() {
        try (RunningOperator history = start(RunningOperator.KEY, false)) {
            assertThat(history.step(CHANGES))
                    .containsExactlyInAnyOrder(WeightedRow.of(1, 1L, "new"), WeightedRow.of(1, 2L, "added"));
        }
    }

    @Test
    void updatesPairUpInAStepThatSpills() {
        List<WeightedRow> changes = new ArrayList<>();
        List<WeightedRow> expected = new ArrayList<>();
        for (long id = 0; id < 10_000; id++) {
            changes.addAll(List.of(WeightedRow.of(-1, id, "old"), WeightedRow.of(1, id, "new")));
            expected.addAll(List.of(
                    WeightedRow.of(1, id, "old", "UpdateDelete", 1L),
                    WeightedRow.of(1, id, "new", "UpdateInsert", 1L)));
        }
        Collections.shuffle(changes, new Random(1));
        try (RunningOperator history = start(RunningOperator.KEY, true)) {
            List<WeightedRow> output = history.step(changes);
            output.sort(Comparator.comparing(row -> (Long) row.values().get(0)));
            assertThat(output).isEqualTo(expected);
        }
    }
}
