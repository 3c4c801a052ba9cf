package io.freshet.benchmarks;

import com.google.common.util.concurrent.Uninterruptibles;
import io.freshet.runtime.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** When a client first saw each count of payments in the view, as a file that Freshet's JVM leaves for {@link Latency}. */
final class Sightings {
    static final String FILE = "sightings";

    /** The setting that has the count at which the watch ends. */
    static final String UNTIL = "bench.until";

    private static final Duration PAUSE = Duration.ofMillis(10);
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private Sightings() {}

    /** Makes the file, empty, when it starts to watch, and fills it at the end. */
    static void record(Session session, long until, Path file) {
        session.execute("CREATE MATERIALIZED VIEW progress AS SELECT coalesce(sum(payments), 0) AS n FROM "
                + FreshetContender.VIEW);
        try {
            Files.createFile(file);
            List<String> lines = new ArrayList<>();
            long lastNews = System.currentTimeMillis();
            for (long seen = 0; seen < until; Uninterruptibles.sleepUninterruptibly(PAUSE)) {
                long count = Long.parseLong(session.execute("SELECT n FROM progress")
                        .text(session.timeZone())
                        .get(0)
                        .get(0));
                long now = System.currentTimeMillis();
                if (count > seen) {
                    lines.add(count + " " + now);
                    seen = count;
                    lastNews = now;
                }
                if (seen > until || now - lastNews > PATIENCE.toMillis()) {
                    throw new IOException("the view counts " + seen + " of " + until + " events");
                }
            }
            Files.write(file, lines);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Wall-clock milliseconds by count. */
    static NavigableMap<Long, Long> read(Path file) throws IOException {
        NavigableMap<Long, Long> times = new TreeMap<>();
        for (String line : Files.readAllLines(file)) {
            int space = line.indexOf(' ');
            times.put(Long.parseLong(line.substring(0, space)), Long.parseLong(line.substring(space + 1)));
        }
        return times;
    }
}
