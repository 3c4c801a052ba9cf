package io.freshet.runtime;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The real runtime through many short {@link FaultSchedule}s of faults, side by side. */
class FaultSimulationTest {
    private static final Multiset<Chaos.Fault> STRUCK = ConcurrentHashMultiset.create();
    private static final Set<Long> FAILED = new ConcurrentSkipListSet<>();

    static LongStream seeds() {
        return Seeds.orFirst(8);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    @Execution(ExecutionMode.CONCURRENT)
    @Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void everyPromiseIsKept(long seed, @TempDir Path home) throws IOException {
        FAILED.add(seed);
        STRUCK.addAll(FaultSchedule.run(home, seed));
        FAILED.remove(seed);
    }

    @AfterAll
    static void sumUp() {
        System.out.printf(
                "%d schedules; failed seeds: %s; faults in the others: %s%n", seeds().count(), FAILED, STRUCK);
    }
}
