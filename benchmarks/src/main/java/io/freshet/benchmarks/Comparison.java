package io.freshet.benchmarks;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;

/** Has the contenders drain one backlog in turn, and checks every table that they commit. */
record Comparison(List<Contender> contenders, int warmUps, int runs) {
    static Comparison besideFlink(BenchmarkOptions options) throws IOException {
        List<Contender> sides = List.of(
                new FreshetContender(options.heapMegabytes, options.jvmOptions, options.freshetSettings),
                new FlinkContender(options.flinkHeapMegabytes, options.flinkSettings));
        return new Comparison(options.chosen(sides, Contender::name), options.warmUps, options.runs);
    }

    String report(Workload workload) throws IOException, InterruptedException, ExecutionException {
        String heaps = contenders.stream()
                .map(side -> String.format(Locale.ROOT, "%s %,d MB", side.name(), side.heapMegabytes()))
                .collect(Collectors.joining(", "));
        return String.format(
                Locale.ROOT,
                "%,d events, median of %d, %d cores, Java %d%nHeap limits: %s%n%s",
                workload.events(),
                runs,
                Runtime.getRuntime().availableProcessors(),
                Runtime.version().feature(),
                heaps,
                Score.table(run(workload)));
    }

    List<Score> run(Workload workload) throws IOException, InterruptedException, ExecutionException {
        try (Arena arena = new Arena()) {
            Drain drain = new Drain(
                    Backlog.publish(arena.broker(), "", workload.topics()),
                    Query.of("outcome", workload.query()).tuned(FlinkTuning.MULTI_JOIN),
                    Drain.Output.ICEBERG);
            Fingerprint expected = workload.expected();
            System.err.printf(Locale.ROOT, "%,d events, %,d result rows%n", workload.events(), expected.rows());
            ListMultimap<Contender, Worker.Run> timed = ArrayListMultimap.create();
            for (int round = -warmUps; round < runs; round++) {
                for (Contender side : contenders) {
                    Worker.Run run = arena.run(side, drain);
                    check(side.name(), Fingerprint.ofTable(run.result()), expected);
                    System.err.printf(
                            Locale.ROOT,
                            "%-8s %-8s %7.2f s, %6.1f CPU s, result correct%n",
                            round < 0 ? "warm-up" : "run " + (round + 1),
                            side.name(),
                            run.seconds(),
                            run.cpuSeconds());
                    if (round >= 0) {
                        timed.put(side, run);
                    }
                }
            }
            List<Score> scores = new ArrayList<>();
            for (Contender side : contenders) {
                scores.add(Score.of(
                        side.name(),
                        workload.events(),
                        timed.get(side),
                        arena.worker(side).peakMegabytes()));
            }
            return scores;
        }
    }

    private static void check(String name, Fingerprint actual, Fingerprint expected) throws IOException {
        if (!actual.equals(expected)) {
            throw new IOException("%s committed a wrong result: %s, but expected %s".formatted(name, actual, expected));
        }
    }
}
