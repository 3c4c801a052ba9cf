package io.freshet.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ScoreTest {
    @Test
    void scoresAreMediansAndTheRatiosCompareTheFirstWithTheSecond() {
        Score quick = Score.of("A", 1200, List.of(run(1, 9), run(6, 2), run(2, 3)), 100);
        Score slow = Score.of("B", 1200, List.of(run(4, 5), run(12, 7)), 400);
        assertThat(quick).isEqualTo(new Score("A", 600, 200, 1200, 3, 100, 7, 8));
        assertThat(Score.table(List.of(quick, slow)).lines().toList().get(3))
                .isEqualToNormalizingWhitespace("A / B 3.00 0.50 0.25");
    }

    private static Worker.Run run(double seconds, double cpuSeconds) {
        return new Worker.Run(seconds, cpuSeconds, 1200, 0, 7, 8, "unused");
    }
}
