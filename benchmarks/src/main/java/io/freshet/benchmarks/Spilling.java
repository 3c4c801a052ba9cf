package io.freshet.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;

/**
 * The seven-way join with ever less memory for its state, beside Flink on RocksDB. The state's size is taken from a first
 * run in which it fits. Both sides have the same heap, and Flink has RocksDB's memory besides.
 */
final class Spilling {
    private static final int HEAP_MEGABYTES = 512;
    private static final List<Integer> STATE_OVER_BUDGET = List.of(2, 5, 10, 20);
    private static final int COMPARED = 10;
    private static final double WARM_UP_SHARE = 0.1;

    /** Flink's default. Its block cache and write buffers share this, and it is more than Freshet gets at scale 1. */
    private static final long LEAST_ROCKSDB_BYTES = 128 << 20;

    private Spilling() {}

    static String run(BenchmarkOptions options) throws IOException, InterruptedException, ExecutionException {
        int heap = options.heapOr((int) (HEAP_MEGABYTES * Math.max(1, options.scale)));
        int runs = options.runsOr(1);
        try (Arena arena = new Arena()) {
            CheckedRuns sample = new CheckedRuns(arena, "sample_", new Logistics(options.scale * WARM_UP_SHARE));
            CheckedRuns full = new CheckedRuns(arena, "", new Logistics(options.scale));
            Budgeted freshet = new Budgeted(options.freshet(heap));
            long sampleBytes = sample.run("warm-up", freshet).stateBytes();
            sample.run("warm-up", freshet.with(sampleBytes / COMPARED));
            Score fitting = full.score("in memory", freshet.with((long) heap << 19), runs);
            Map<Integer, Score> spilled = new LinkedHashMap<>();
            for (int ratio : STATE_OVER_BUDGET) {
                spilled.put(
                        ratio,
                        full.score("state " + ratio + "x budget", freshet.with(fitting.stateBytes() / ratio), runs));
            }
            String curve = String.format(
                    Locale.ROOT,
                    "%,d events, %,d MB of state, median of %d, a heap of %,d MB%n%s",
                    full.events(),
                    fitting.stateBytes() >> 20,
                    runs,
                    heap,
                    Score.table(Stream.concat(Stream.of(fitting), spilled.values().stream())
                            .toList()));
            if ("freshet".equalsIgnoreCase(options.only)) {
                return curve;
            }
            long budget = fitting.stateBytes() / COMPARED;
            long rocksBytes = Math.max(LEAST_ROCKSDB_BYTES, budget);
            Contender flink = onRocksDb(options, options.flinkHeapOr(heap), rocksBytes);
            sample.run("warm-up", flink);
            return String.format(
                    Locale.ROOT,
                    "%s%nFreshet with a budget of %,d MB inside its heap; Flink with %,d MB for RocksDB outside its heap of %,d MB%n%s",
                    curve,
                    budget >> 20,
                    rocksBytes >> 20,
                    flink.heapMegabytes(),
                    Score.table(List.of(requireNonNull(spilled.get(COMPARED)), full.score("Flink", flink, runs))));
        }
    }

    private static Contender onRocksDb(BenchmarkOptions options, int heapMegabytes, long rocksBytes) {
        Map<String, String> settings = new HashMap<>();
        settings.put("state.backend.type", "rocksdb");
        settings.put("state.backend.rocksdb.use-bloom-filter", "true");
        settings.put("execution.checkpointing.incremental", "true");
        settings.put("taskmanager.memory.managed.size", rocksBytes + "b");
        settings.putAll(options.flinkSettings);
        return new FlinkContender(heapMegabytes, settings);
    }

    /** Freshet with a budget that changes from run to run, so that all runs share one warm JVM. */
    private static final class Budgeted implements Contender {
        private final Contender freshet;
        private Map<String, String> budget = Map.of();

        Budgeted(Contender freshet) {
            this.freshet = freshet;
        }

        Budgeted with(long bytes) {
            budget = Map.of("memory", Math.max(1, bytes >> 10) + "KB");
            return this;
        }

        @Override
        public Map<String, String> settings(Drain drain, Path folder) {
            Map<String, String> settings = new HashMap<>(freshet.settings(drain, folder));
            settings.putAll(budget);
            return settings;
        }

        @Override
        public String name() {
            return freshet.name();
        }

        @Override
        public int heapMegabytes() {
            return freshet.heapMegabytes();
        }

        @Override
        public List<String> launchArguments() throws IOException, InterruptedException {
            return freshet.launchArguments();
        }

        @Override
        public List<String> statements(Drain drain, Path folder) {
            return freshet.statements(drain, folder);
        }

        @Override
        public Optional<Path> checkpointOf(Path file) {
            return freshet.checkpointOf(file);
        }
    }
}
