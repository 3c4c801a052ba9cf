package io.freshet.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;

/** Runs of a workload into Iceberg, over a backlog that is published once. Each table is checked against plain Java. */
final class CheckedRuns {
    private final Arena arena;
    private final Drain drain;
    private final Fingerprint expected;

    /** Publishes the backlog, with a prefix that no other in the arena has. */
    CheckedRuns(Arena arena, String prefix, Workload workload) throws InterruptedException, ExecutionException {
        this.arena = arena;
        drain = new Drain(
                Backlog.publish(arena.broker(), prefix, workload.topics()),
                Query.of("outcome", workload.query()).tuned(FlinkTuning.MULTI_JOIN),
                Drain.Output.ICEBERG);
        expected = workload.expected();
    }

    long events() {
        return drain.events();
    }

    /** The median of some runs. */
    Score score(String label, Contender side, int count) throws IOException, InterruptedException {
        List<Worker.Run> runs = new ArrayList<>();
        for (int number = 0; number < count; number++) {
            runs.add(run(label, side));
        }
        return Score.of(label, events(), runs, arena.worker(side).peakMegabytes());
    }

    Worker.Run run(String label, Contender side) throws IOException, InterruptedException {
        Worker.Run run = arena.run(side, drain);
        Fingerprint actual = Fingerprint.ofTable(run.result());
        if (!actual.equals(expected)) {
            throw new IOException(
                    "%s committed a wrong result: %s, but expected %s".formatted(side.name(), actual, expected));
        }
        System.err.printf(
                Locale.ROOT,
                "%-20s %,11d events %7.2f s, %6.1f CPU s, result correct%n",
                label,
                events(),
                run.seconds(),
                run.cpuSeconds());
        return run;
    }
}
