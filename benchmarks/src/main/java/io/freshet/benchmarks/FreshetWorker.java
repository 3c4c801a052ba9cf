package io.freshet.benchmarks;

import com.google.common.collect.Maps;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.Settings;
import io.freshet.runtime.Statistics;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Freshet's end of the exchange that {@link Worker} describes. */
public final class FreshetWorker {
    private FreshetWorker() {}

    public static void main(String[] arguments) throws IOException {
        Worker.serve(FreshetWorker::run);
    }

    private static String run(Path folder, Map<String, String> settings, List<String> statements) {
        try (Freshet freshet = Freshet.open(Settings.of(
                folder.resolve("home"), Maps.filterKeys(settings, name -> !name.equals(Sightings.UNTIL))))) {
            Session session = freshet.newSession();
            statements.forEach(session::execute);
            String until = settings.get(Sightings.UNTIL);
            if (until != null) {
                Path file = folder.resolve(Sightings.FILE);
                long start = System.currentTimeMillis();
                Sightings.record(session, Long.parseLong(until), file);
                return Worker.answer(
                        start, System.currentTimeMillis(), freshet.statistics().sourceRows(), 0, file.toString());
            }
            long flushed = System.currentTimeMillis();
            Statistics statistics = freshet.statistics();
            List<List<String>> view = session.execute("SELECT metadata_location FROM system.relations WHERE name = '%s'"
                            .formatted(FreshetContender.VIEW))
                    .text(session.timeZone());
            // While the state is still held, so that the collector's log counts it.
            System.gc();
            return Worker.answer(
                    wallClock(statistics.firstReadNanos()),
                    view.isEmpty() ? flushed : wallClock(statistics.lastCommitNanos()),
                    statistics.sourceRows(),
                    statistics.stateBytes(),
                    view.isEmpty() ? Worker.NOWHERE : view.get(0).get(0));
        }
    }

    private static long wallClock(long nanoTime) {
        return System.currentTimeMillis() - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanoTime);
    }
}
