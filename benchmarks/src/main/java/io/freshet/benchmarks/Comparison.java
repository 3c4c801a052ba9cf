package io.freshet.benchmarks;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.io.Closer;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.freshet.cli.kafka.LocalBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
        Path scratch = Files.createTempDirectory("freshet-bench");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> abandon(scratch)));
        try (Closer closer = Closer.create()) {
            closer.register(() -> delete(scratch));
            LocalBroker broker = LocalBroker.start(scratch.resolve("broker"), 0);
            closer.register(broker::close);
            Backlog.publish(workload, broker.address());
            Fingerprint expected = workload.expected();
            System.err.printf(Locale.ROOT, "%,d events, %,d result rows%n", workload.events(), expected.rows());
            List<Worker> workers = new ArrayList<>();
            for (Contender contender : contenders) {
                Worker worker = new Worker(contender);
                closer.register(worker::close);
                workers.add(worker);
            }
            ListMultimap<Worker, Worker.Run> timed = ArrayListMultimap.create();
            for (int round = -warmUps; round < runs; round++) {
                for (Worker worker : workers) {
                    Path folder = scratch.resolve(worker.name() + round);
                    Worker.Run run = worker.run(workload, broker.address(), folder);
                    check(worker.name(), Fingerprint.ofTable(run.metadataLocation()), expected);
                    double megabytes = parquetMegabytes(folder);
                    delete(folder);
                    System.err.printf(
                            Locale.ROOT,
                            "%-8s %-8s %7.2f s, %6.1f CPU s, %5.1f MB of Parquet, result correct%n",
                            round < 0 ? "warm-up" : "run " + (round + 1),
                            worker.name(),
                            run.seconds(),
                            run.cpuSeconds(),
                            megabytes);
                    if (round >= 0) {
                        timed.put(worker, run);
                    }
                }
            }
            List<Score> scores = new ArrayList<>();
            for (Worker worker : workers) {
                scores.add(Score.of(worker.name(), workload.events(), timed.get(worker), worker.peakMegabytes()));
            }
            return scores;
        }
    }

    /** Leaves no busy JVM and no backlog behind when the command is stopped. */
    private static void abandon(Path scratch) {
        for (ProcessHandle child : ProcessHandle.current().descendants().toList()) {
            child.destroyForcibly();
        }
        try {
            delete(scratch);
        } catch (IOException e) {
            System.err.println("warning: cannot delete all of " + scratch);
        }
    }

    private static void check(String name, Fingerprint actual, Fingerprint expected) throws IOException {
        if (!actual.equals(expected)) {
            throw new IOException("%s committed a wrong result: %s, but expected %s".formatted(name, actual, expected));
        }
    }

    private static double parquetMegabytes(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(".parquet"))
                            .mapToLong(file -> file.toFile().length())
                            .sum()
                    / (double) (1 << 20);
        }
    }

    private static void delete(Path folder) throws IOException {
        if (Files.exists(folder)) {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }
}
