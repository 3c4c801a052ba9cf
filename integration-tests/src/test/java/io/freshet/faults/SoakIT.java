package io.freshet.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.freshet.faults.Gauges.Gauge;
import io.freshet.shell.Shell;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * One process under steady traffic for as long as {@code -Dsoak=30m} says. The first third is for warming up. What the
 * process holds in the last third, on average, may be at most a tenth more than in the second.
 */
@EnabledIfSystemProperty(named = "soak", matches = ".+")
class SoakIT {
    private static final int SAMPLES_PER_THIRD = 16;
    private static final double TOLERANCE = 1.1;
    private static final int RETENTIONS = 12;
    private static final String PROCESS = "soak";

    @Test
    void everythingLevelsOffAndTheResultsAreExact(@TempDir Path folder) throws Exception {
        Duration duration = Duration.parse("PT" + System.getProperty("soak"));
        try (Stack stack = new Stack(folder)) {
            Shell shell = stack.start(PROCESS, Gauges.JVM_OPTIONS.toArray(String[]::new));
            stack.define(shell);
            shortenRetention(stack, duration);
            stack.traffic.resume();
            Duration cpuBefore = cpuOf(shell);

            List<Map<Gauge, Double>> samples = new ArrayList<>();
            try (Gauges gauges = new Gauges(stack, shell, stack.home(PROCESS))) {
                long start = System.nanoTime();
                for (int sample = 1; sample <= 3 * SAMPLES_PER_THIRD; sample++) {
                    TimeUnit.NANOSECONDS.sleep(
                            start + duration.toNanos() / (3 * SAMPLES_PER_THIRD) * sample - System.nanoTime());
                    assertThat(shell.run(
                                    "SELECT sum(balance) FROM (SELECT * FROM %1$s.checking UNION ALL SELECT * FROM %1$s.savings) AS a"
                                            .formatted(stack.name)))
                            .containsExactly(List.of("" + Traffic.MONEY));
                    samples.add(gauges.read());
                }
            }
            System.out.printf(
                    "%,d events in %d s; Freshet used %d%% of a core%n",
                    stack.traffic.events(),
                    duration.toSeconds(),
                    100 * cpuOf(shell).minus(cpuBefore).toMillis() / duration.toMillis());

            stack.awaitExactResults();
            judge(Lists.partition(samples, SAMPLES_PER_THIRD));
            assertThat(stack.log(PROCESS)).doesNotContain("WARN", "ERROR");
        }
    }

    /** By default a table keeps an hour of snapshots and 100 metadata files, which a short soak would never get past. */
    private static void shortenRetention(Stack stack, Duration duration) {
        Duration retention = duration.dividedBy(RETENTIONS);
        for (Table table : stack.tables()) {
            table.updateProperties()
                    .set(TableProperties.MAX_SNAPSHOT_AGE_MS, Long.toString(retention.toMillis()))
                    .set(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "10")
                    .commit();
        }
    }

    private static Duration cpuOf(Shell shell) {
        return ProcessHandle.of(shell.pid())
                .orElseThrow()
                .info()
                .totalCpuDuration()
                .orElseThrow();
    }

    private static void judge(List<List<Map<Gauge, Double>>> thirds) {
        SoftAssertions all = new SoftAssertions();
        System.out.printf("%-14s %9s %9s %9s%n", "mean by third", "first", "second", "last");
        for (Gauge gauge : Gauge.values()) {
            List<Double> means = thirds.stream()
                    .map(third -> third.stream().collect(Collectors.averagingDouble(sample -> sample.get(gauge))))
                    .toList();
            System.out.printf("%-14s %9.2f %9.2f %9.2f%n", gauge, means.get(0), means.get(1), means.get(2));
            all.assertThat(means.get(2)).as("%s", gauge).isLessThanOrEqualTo(means.get(1) * TOLERANCE + gauge.slack);
        }
        all.assertAll();
    }
}
