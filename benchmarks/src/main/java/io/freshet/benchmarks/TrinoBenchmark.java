package io.freshet.benchmarks;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;

/** The plugin's three measurements, on one cluster. {@code --only} picks one, and {@code --scale} is TPC-H's. */
final class TrinoBenchmark implements Benchmark {
    /** One measurement, which checks its results and returns its lines of the report. */
    @FunctionalInterface
    interface Part {
        String run(TrinoCluster trino, BenchmarkOptions options)
                throws IOException, SQLException, InterruptedException, ExecutionException;
    }

    private static final List<Map.Entry<String, Part>> PARTS = List.of(
            Map.entry("latency", TrinoLatency::run),
            Map.entry("scan", TrinoScan::run),
            Map.entry("refresh", TrinoRefresh::run));

    @Override
    public String run(BenchmarkOptions options) throws IOException, InterruptedException, ExecutionException {
        List<Map.Entry<String, Part>> parts = options.chosen(PARTS, Map.Entry::getKey);
        StringBuilder report = new StringBuilder("a coordinator and one worker\n");
        try (TrinoCluster trino = TrinoCluster.start(options)) {
            for (Map.Entry<String, Part> part : parts) {
                report.append(part.getValue().run(trino, options));
            }
        } catch (SQLException e) {
            throw new IOException(e.getMessage(), e);
        }
        return report.toString();
    }

    static double millisSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e6;
    }

    static void requireEqual(String subject, Object actual, Object expected) throws IOException {
        if (!actual.equals(expected)) {
            throw new IOException("%s is wrong: %.500s instead of %.500s".formatted(subject, actual, expected));
        }
    }
}
