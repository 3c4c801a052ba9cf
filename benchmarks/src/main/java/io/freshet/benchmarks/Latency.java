package io.freshet.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.math.Quantiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * The time from when a payment is due to be sent until a SELECT shows it, at a share of the rate at which the same view
 * drains a backlog. A stall of the sender counts too. The day's payments are sent again and again.
 *
 * <p>The SELECT reads the sum of the view's counts. Events alternate between the partitions, so a sum of n is taken to
 * show the first n.
 */
final class Latency {
    private static final int HEAP_MEGABYTES = 4096;
    private static final int UNTIMED_SECONDS = 3;
    private static final int TIMED_SECONDS = 32;
    private static final int LINGER_MILLIS = 5;
    private static final int SAMPLED_EVENTS = 100_000;
    private static final List<Double> SHARES = List.of(0.1, 0.25, 0.5);
    private static final double WARM_UP_SHARE = 0.25;

    private final Arena arena;
    private final Contender freshet;
    private final Topic topic;
    private final byte[][] messages;

    private Latency(Arena arena, BenchmarkOptions options) {
        this.arena = arena;
        freshet = options.freshet(HEAP_MEGABYTES);
        topic = Payments.topics(options.scale).get(0);
        messages = IntStream.range(0, topic.size())
                .parallel()
                .mapToObj(topic::json)
                .toArray(byte[][]::new);
    }

    static String run(BenchmarkOptions options) throws IOException, InterruptedException, ExecutionException {
        try (Arena arena = new Arena()) {
            Latency latency = new Latency(arena, options);
            double peak = latency.peak(options.warmUps);
            StringBuilder report =
                    new StringBuilder(String.format(Locale.ROOT, "the view drains %,.0f events a second%n", peak));
            for (int run = 0; run < options.warmUps; run++) {
                System.err.print("warm-up: " + latency.measure("warm" + run, WARM_UP_SHARE, peak));
            }
            for (double share : SHARES) {
                report.append(latency.measure("live" + Math.round(100 * share), share, peak));
            }
            return report.toString();
        }
    }

    private double peak(int warmUps) throws IOException, InterruptedException, ExecutionException {
        Drain drain =
                new Drain(Backlog.publish(arena.broker(), "", List.of(topic)), Payments.HOURLY, Drain.Output.ROWS);
        for (int run = 0; run < warmUps; run++) {
            arena.run(freshet, drain);
        }
        return drain.events() / arena.run(freshet, drain).seconds();
    }

    private String measure(String name, double share, double peak)
            throws IOException, InterruptedException, ExecutionException {
        double perMilli = share * peak / 1000;
        int total = (int) (perMilli * 1000 * (UNTIMED_SECONDS + TIMED_SECONDS));
        Topic live = new Topic(topic.name(), topic.schema(), total, topic.generator(), topic.timeColumn());
        Backlog stream = new Backlog(arena.broker(), name + "_", List.of(live));
        stream.createTopics();
        Path folder = arena.nextFolder();
        FutureTask<Long> sender = new FutureTask<>(() -> send(stream, folder.resolve(Sightings.FILE), perMilli));
        Thread thread = new Thread(sender, "sender");
        thread.setDaemon(true);
        Duration cpuBefore = ownCpu();
        thread.start();
        Worker.Run run = arena.worker(freshet).run(new Drain(stream, Payments.HOURLY, Drain.Output.WATCHED), folder);
        long start = sender.get();
        double ownCores = ownCpu().minus(cpuBefore).toMillis() / 1e3 / run.seconds();
        NavigableMap<Long, Long> sightings = Sightings.read(Path.of(run.result()));
        List<Double> delays = new ArrayList<>();
        for (long event = (long) (perMilli * 1000 * UNTIMED_SECONDS);
                event < total;
                event += 1 + total / SAMPLED_EVENTS) {
            delays.add(requireNonNull(sightings.higherEntry(event)).getValue() - start - event / perMilli);
        }
        return String.format(
                Locale.ROOT,
                "At %.0f%% of that, %,.0f a second, event to visible: p50 %,.0f ms, p90 %,.0f ms, p99 %,.0f ms, max %,.0f ms;"
                        + " cores in use: Freshet %.2f, the sender and the broker %.2f%n",
                100 * share,
                1000 * perMilli,
                Quantiles.median().compute(delays),
                Quantiles.percentiles().index(90).compute(delays),
                Quantiles.percentiles().index(99).compute(delays),
                Collections.max(delays),
                run.cpuSeconds() / run.seconds(),
                ownCores);
    }

    private static Duration ownCpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    }

    /** Starts once a file exists, and gives the time at which the first event was due. */
    private long send(Backlog stream, Path ready, double perMilli) throws InterruptedException {
        String name = stream.nameOf(topic);
        long total = stream.events();
        try (var producer = stream.producer(LINGER_MILLIS)) {
            producer.partitionsFor(name);
            while (!Files.exists(ready)) {
                Thread.sleep(10);
            }
            long start = System.currentTimeMillis();
            for (int event = 0; event < total; ) {
                Thread.sleep(1);
                for (double due = Math.min((double) total, (System.currentTimeMillis() - start) * perMilli);
                        event < due;
                        event++) {
                    var unused = producer.send(new ProducerRecord<>(
                            name, event % Backlog.PARTITIONS, null, messages[event % messages.length]));
                }
            }
            return start;
        }
    }
}
