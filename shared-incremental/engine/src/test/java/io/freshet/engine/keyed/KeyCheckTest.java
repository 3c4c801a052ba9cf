package io.freshet.engine.keyed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.WeightedRow;
import io.freshet.engine.plan.PlanNode;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyCheckTest {
    @TempDir
    Path directory;

    private RunningOperator start(long budget) {
        PlanNode.KeyCheck node = new PlanNode.KeyCheck(1, RunningOperator.INPUT, RunningOperator.KEY, "trucks");
        return new RunningOperator(node, context -> new KeyCheck(node, context, ZoneOffset.UTC), budget, directory);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, RunningOperator.AMPLE})
    void updatesPassInAnyOrderAndADuplicateIsNamedAfterARestart(long budget) {
        Random random = new Random(1);
        try (RunningOperator check = start(budget)) {
            for (int step = 0; step < 4; step++) {
                List<WeightedRow> changes = new ArrayList<>();
                for (long id = 0; id < 300; id++) {
                    changes.add(WeightedRow.of(1, id + step, "v" + step));
                    if (step > 0) {
                        changes.add(WeightedRow.of(-1, id + step - 1, "v" + (step - 1)));
                    }
                }
                Collections.shuffle(changes, random);
                assertThat(check.step(changes)).containsExactlyInAnyOrderElementsOf(changes);
                check.restart(step + 1);
            }
            assertThat(check.step(WeightedRow.of(1, 2L, "a key that was freed")))
                    .hasSize(1);
            assertRefused(check, WeightedRow.of(1, 7L, "again"));
        }
    }

    @Test
    void aDuplicateWithinOneStepIsNamed() {
        try (RunningOperator check = start(RunningOperator.AMPLE)) {
            assertRefused(check, WeightedRow.of(1, 7L, "a"), WeightedRow.of(1, 8L, "b"), WeightedRow.of(1, 7L, "c"));
        }
        try (RunningOperator check = start(RunningOperator.AMPLE)) {
            assertRefused(check, WeightedRow.of(2, 7L, "a"));
        }
    }

    private static void assertRefused(RunningOperator check, WeightedRow... changes) {
        assertThatThrownBy(() -> check.step(changes))
                .hasMessage("duplicate primary key (7) in table \"trucks\"")
                .isInstanceOfSatisfying(
                        FreshetException.class,
                        failure -> assertThat(failure.code()).isEqualTo(ErrorCode.CONFLICT));
    }
}
