package io.freshet.benchmarks;

import java.io.IOException;
import java.util.concurrent.ExecutionException;

/** One name of the {@code freshet bench} command. {@link Benchmarks} lists them. */
@FunctionalInterface
interface Benchmark {
    /**
     * Measures, checks the results, and returns the report. Progress goes to standard error.
     *
     * @throws IOException if a contender fails or gives a wrong result
     */
    String run(BenchmarkOptions options) throws IOException, InterruptedException, ExecutionException;
}
