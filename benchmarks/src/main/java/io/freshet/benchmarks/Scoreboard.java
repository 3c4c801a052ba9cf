package io.freshet.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.math.Quantiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** A suite's results so far, as a Markdown table and a chart. Ratios are of the first side's speed to the last's. */
final class Scoreboard {
    private static final String COLUMNS = """
            | Query      | Side     |   Events/s |  Ratio |   CPU s | Heap MB | Checkpoint MB | Result rows |
            |------------|----------|-----------:|-------:|--------:|--------:|--------------:|---|
            """;

    private final String name;
    private final String heading;
    private final StringBuilder table = new StringBuilder(COLUMNS);
    private final Map<String, List<Entry>> queries = new LinkedHashMap<>();

    /**
     * One side's medians for one query.
     *
     * @param cutShort whether it was stopped before the backlog's end
     */
    record Entry(
            String side,
            double eventsPerSecond,
            double cpuSeconds,
            double heapMegabytes,
            double checkpointMegabytes,
            boolean cutShort) {
        static Entry of(String side, long events, List<Worker.Run> runs) {
            return new Entry(
                    side,
                    median(runs, run -> Math.min(events, run.events()) / run.seconds()),
                    median(runs, Worker.Run::cpuSeconds),
                    median(runs, Worker.Run::heapMegabytes),
                    median(runs, Worker.Run::checkpointMegabytes),
                    runs.stream().anyMatch(run -> run.events() < events));
        }

        private static double median(List<Worker.Run> runs, ToDoubleFunction<Worker.Run> figure) {
            return Quantiles.median().compute(runs.stream().mapToDouble(figure).toArray());
        }
    }

    Scoreboard(String name, String heading) {
        this.name = name;
        this.heading = heading;
    }

    /** Adds a query, and returns its lines of the table. */
    String add(String query, List<Entry> entries, String check) {
        StringBuilder lines = new StringBuilder();
        for (Entry entry : entries) {
            boolean first = lines.isEmpty();
            lines.append(String.format(
                    Locale.ROOT,
                    "| %-10s | %-8s | %,10.0f | %6s | %7.1f | %,7.0f | %,13.1f | %s |%n",
                    first ? query : "",
                    entry.side() + (entry.cutShort() ? "†" : ""),
                    entry.eventsPerSecond(),
                    first && entries.size() > 1 ? String.format(Locale.ROOT, "%.2f", ratio(entries)) : "",
                    entry.cpuSeconds(),
                    entry.heapMegabytes(),
                    entry.checkpointMegabytes(),
                    first ? check : ""));
        }
        table.append(lines);
        queries.put(query, entries);
        return (queries.size() == 1 ? COLUMNS : "") + lines;
    }

    /** The first side's speed on a query that has been added. */
    double eventsPerSecond(String query) {
        return requireNonNull(queries.get(query)).get(0).eventsPerSecond();
    }

    String text() {
        StringBuilder text = new StringBuilder(heading).append("\n\n").append(table);
        if (queries.values().stream().flatMap(List::stream).anyMatch(Entry::cutShort)) {
            text.append("\n† Stopped at the time limit: the figures are for the events read until then.\n");
        }
        double[] ratios = queries.values().stream()
                .filter(entries -> entries.size() > 1)
                .mapToDouble(Scoreboard::ratio)
                .sorted()
                .toArray();
        if (ratios.length > 1) {
            text.append(String.format(
                    Locale.ROOT,
                    "%nRatios of %d queries: geometric mean %.2f, least %.2f, greatest %.2f%n",
                    ratios.length,
                    Math.exp(Arrays.stream(ratios).map(Math::log).sum() / ratios.length),
                    ratios[0],
                    ratios[ratios.length - 1]));
        }
        return text.append("\n```\n")
                .append(new Chart(queries).text())
                .append("```\n")
                .toString();
    }

    /** Writes the report and the chart into a folder, if one is given. */
    void save(@Nullable Path folder) throws IOException {
        if (folder != null) {
            Files.createDirectories(folder);
            Files.writeString(folder.resolve(name + ".md"), text());
            Files.writeString(folder.resolve(name + ".svg"), new Chart(queries).svg());
        }
    }

    private static double ratio(List<Entry> entries) {
        return entries.get(0).eventsPerSecond()
                / entries.get(entries.size() - 1).eventsPerSecond();
    }
}
