package io.freshet.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.Settings;
import io.freshet.runtime.Statistics;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.concurrent.TimeUnit;

/** Freshet's end of the exchange that {@link Worker} describes. */
public final class FreshetWorker {
    private FreshetWorker() {}

    public static void main(String[] arguments) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String folder = requests.readLine(); folder != null; folder = requests.readLine()) {
            String answer = run(Path.of(folder));
            System.gc();
            System.out.println(answer);
        }
    }

    private static String run(Path folder) throws IOException {
        Properties settings = new Properties();
        try (Reader reader = Files.newBufferedReader(folder.resolve(Worker.SETTINGS))) {
            settings.load(reader);
        }
        try (Freshet freshet = Freshet.open(Settings.of(folder.resolve("home"), Maps.fromProperties(settings)))) {
            Session session = freshet.newSession();
            for (String statement : Files.readAllLines(folder.resolve(Worker.STATEMENTS))) {
                session.execute(statement);
            }
            Statistics statistics = freshet.statistics();
            String location = session.execute("SELECT metadata_location FROM system.relations WHERE name = '%s'"
                            .formatted(FreshetContender.VIEW))
                    .text(session.timeZone())
                    .get(0)
                    .get(0);
            return "done %s %s %s"
                    .formatted(
                            wallClock(statistics.firstReadNanos()), wallClock(statistics.lastCommitNanos()), location);
        }
    }

    private static long wallClock(long nanoTime) {
        return System.currentTimeMillis() - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanoTime);
    }
}
