package io.freshet.benchmarks;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.freshet.engine.Options;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.Settings;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A hundred sinks on one source, in a JVM of their own with a 2 GiB heap and the default settings. Each takes every event.
 * About half are in a second catalog, and so are written through their outboxes.
 */
public final class ManySinks {
    private static final int SINKS = 100;
    private static final int EVENTS = 300_000;
    private static final int BATCHES = 12;
    private static final String SECOND = "second";

    /** In turn: an archive, a partitioned and sorted one, a mirror by key, and sums that keep changing. */
    private static final List<Map.Entry<String, String>> KINDS = List.of(
            Map.entry("SELECT id, customer, amount + %d AS amount, note FROM events", "type = 'append-only'"),
            Map.entry(
                    "SELECT id, customer, amount + %d AS amount, note FROM events",
                    "type = 'append-only', partition_by = 'bucket(id, 2)', sorted_by = 'customer'"),
            Map.entry(
                    "SELECT id, customer, amount + %d AS amount, note FROM events",
                    "type = 'upsert', primary_key = 'id'"),
            Map.entry(
                    "SELECT customer %% 1000 AS part, count(*) AS n, sum(amount + %d) AS amount FROM events GROUP BY 1",
                    "type = 'upsert'"));

    private ManySinks() {}

    static Lakehouse.Written write(Path folder, BenchmarkOptions options) throws IOException, InterruptedException {
        System.err.println("Writing " + SINKS + " sinks");
        int batch = Math.max(1, (int) (EVENTS * options.scale / BATCHES));
        List<String> jvm = new ArrayList<>(List.of("-Xmx2g", "-cp", System.getProperty("java.class.path")));
        jvm.addAll(options.jvmOptions);
        List<String> answer = Lakehouse.answer(
                        Lakehouse.java(
                                jvm, List.of(ManySinks.class.getName(), folder.toString(), Integer.toString(batch))),
                        "The JVM of the sinks")
                .lines()
                .toList();
        List<Long> sums = Splitter.on(' ')
                .splitToStream(answer.get(answer.size() - 2))
                .map(Long::valueOf)
                .toList();
        Map<String, String> tables = new HashMap<>();
        CatalogSpec second = CatalogSpec.fromOptions(new Options(
                "the second catalog",
                Map.of("warehouse.path", folder.resolve(SECOND).toString())));
        for (int sink = 0; sink < SINKS; sink++) {
            String table = "t" + sink;
            tables.put(table, isRelayed(sink) ? Lakehouse.metadata(second, table) : Lakehouse.metadata(folder, table));
        }
        return new Lakehouse.Written(tables, trino -> {
            System.err.println("Checking the sinks' tables");
            for (List<Integer> some :
                    Lists.partition(IntStream.range(0, SINKS).boxed().toList(), 20)) {
                String query = some.stream()
                        .map(sink -> "SELECT %s, sum(amount) - %s FROM t%s"
                                .formatted(sink % KINDS.size() == 3 ? "sum(n)" : "count(*)", sums.get(0) * sink, sink))
                        .collect(Collectors.joining(" UNION ALL "));
                TrinoBenchmark.requireEqual(
                        "one of the sinks " + some,
                        trino.rows(query),
                        Collections.nCopies(some.size(), sums.get(0) + " " + sums.get(3)));
            }
            return answer.get(answer.size() - 1) + "\n";
        });
    }

    private static boolean isRelayed(int sink) {
        return sink / KINDS.size() % 2 == 0;
    }

    /** Takes the folder and the events of a batch. Prints the events' sums, and the line of the report. */
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        int batch = Integer.parseInt(arguments[1]);
        LakeEvents events = new LakeEvents(folder.resolve("events.jsonl"), batch * BATCHES);
        try (Freshet freshet = Freshet.open(Settings.of(folder.resolve("home"), Map.of()))) {
            Session session = freshet.newSession();
            session.execute(LakeEvents.source(events.file()));
            long start = System.nanoTime();
            for (int sink = 0; sink < SINKS; sink++) {
                Map.Entry<String, String> kind = KINDS.get(sink % KINDS.size());
                String catalog = isRelayed(sink)
                        ? ", warehouse.path = '"
                                + folder.resolve(SECOND).toString().replace("'", "''") + "'"
                        : "";
                session.execute(LakeEvents.sink("t" + sink, kind.getKey().formatted(sink), kind.getValue() + catalog));
            }
            System.err.printf(Locale.ROOT, "Creating them took %.1f s%n", TrinoBenchmark.millisSince(start) / 1e3);
            start = System.nanoTime();
            for (int round = 0; round < BATCHES; round++) {
                events.insert(batch);
                session.execute("FLUSH");
            }
            double seconds = TrinoBenchmark.millisSince(start) / 1e3;
            System.gc();
            System.out.println(events.sums(customer -> true));
            System.out.printf(
                    Locale.ROOT,
                    "%d sinks on one source in a %.1f GiB heap: %,d events, of which the source read %,d, in %d commits each; %.1f s; %,d MB in use at the end%n",
                    SINKS,
                    Runtime.getRuntime().maxMemory() / (double) (1 << 30),
                    batch * BATCHES,
                    freshet.statistics().sourceRows(),
                    BATCHES,
                    seconds,
                    ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1_000_000);
        }
    }
}
