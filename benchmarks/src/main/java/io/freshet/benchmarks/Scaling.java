package io.freshet.benchmarks;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;

/** The seven-way join on its usual input and on ten times that, in one JVM whose memory holds the state of either. */
final class Scaling {
    private static final int FACTOR = 10;
    private static final int HEAP_MEGABYTES = 6144;

    private Scaling() {}

    static String run(BenchmarkOptions options) throws IOException, InterruptedException, ExecutionException {
        Contender freshet = options.freshet((int) (HEAP_MEGABYTES * Math.max(1, options.scale)));
        try (Arena arena = new Arena()) {
            CheckedRuns usual = new CheckedRuns(arena, "", new Logistics(options.scale));
            CheckedRuns large = new CheckedRuns(arena, "large_", new Logistics(options.scale * FACTOR));
            for (int round = 0; round < options.warmUps; round++) {
                usual.run("warm-up", freshet);
            }
            Score small = usual.score("1x", freshet, options.runsOr(3));
            Score big = large.score(FACTOR + "x", freshet, options.runsOr(1));
            return String.format(
                    Locale.ROOT,
                    "%,d events take %.1f times as long as %,d, in a heap of %,d MB%n%s",
                    large.events(),
                    (large.events() / big.eventsPerSecond()) / (usual.events() / small.eventsPerSecond()),
                    usual.events(),
                    freshet.heapMegabytes(),
                    Score.table(List.of(big, small)));
        }
    }
}
