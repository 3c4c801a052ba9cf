package io.freshet.cli.demo;

import io.freshet.cli.output.TextTable;
import io.freshet.cli.process.Streams;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Result;
import io.freshet.runtime.Session;
import io.freshet.runtime.Statistics;
import java.io.PrintWriter;
import java.time.ZoneOffset;
import java.util.Locale;

/** Rates, lag and top rows: redrawn in place on a terminal, else one frame after another. */
final class Dashboard {
    private static final int RECENT_TRUCKS = 1_000;
    private static final String HOME_AND_CLEAR = "\033[H\033[J";

    private final Freshet freshet;
    private final Session session;
    private final Streams streams;
    private final long start = System.nanoTime();
    private long lastNanos = start;
    private long lastEvents;
    private long lastRows;

    Dashboard(Freshet freshet, Streams streams) {
        this.freshet = freshet;
        this.session = freshet.newSession();
        this.streams = streams;
    }

    void draw(int newestTruck) {
        Statistics statistics = freshet.statistics();
        long now = System.nanoTime();
        long rows = Long.parseLong(session.execute("SELECT n FROM demo_delivery_count")
                .text(ZoneOffset.UTC)
                .get(0)
                .get(0));
        Result top = session.execute(
                "SELECT truck_id, model, driver, cargo_kg, full_percent, running_cost FROM demo_fleet_live WHERE truck_id > "
                        + (newestTruck - RECENT_TRUCKS) + " ORDER BY running_cost DESC, truck_id LIMIT 5");
        double seconds = (now - lastNanos) / 1e9;
        String commit = statistics.lastCommitNanos() == 0
                ? "none yet"
                : String.format(Locale.ROOT, "%.1f s ago", (now - statistics.lastCommitNanos()) / 1e9);
        PrintWriter out = streams.out();
        out.print(streams.terminal() ? HOME_AND_CLEAR : "\n");
        out.printf(
                Locale.ROOT,
                "Seven Kafka topics -> one join and a fleet overview -> Iceberg   (%.0f s)%n%n",
                (now - start) / 1e9);
        out.printf(
                Locale.ROOT,
                "  events read  %,12d  %,9.0f/s%n",
                statistics.sourceRows(),
                (statistics.sourceRows() - lastEvents) / seconds);
        out.printf(Locale.ROOT, "  joined rows  %,12d  %,9.0f/s%n", rows, (rows - lastRows) / seconds);
        out.printf(
                Locale.ROOT,
                "  lag          %,9d ms  %,9d events unread%n",
                statistics.lagMillis(),
                statistics.backlogRows());
        out.printf(
                Locale.ROOT,
                "  state        %,9.1f MB  epoch %d, last commit %s%n",
                statistics.stateBytes() / 1e6,
                statistics.epoch(),
                commit);
        out.printf(Locale.ROOT, "%nThe costliest of the newest %,d trucks:%n", RECENT_TRUCKS);
        TextTable.lines(top.schema(), top.text(ZoneOffset.UTC)).forEach(out::println);
        if (streams.terminal()) {
            out.printf("%nCtrl-C stops the events and checks the tables.%n");
        }
        out.flush();
        lastNanos = now;
        lastEvents = statistics.sourceRows();
        lastRows = rows;
    }
}
