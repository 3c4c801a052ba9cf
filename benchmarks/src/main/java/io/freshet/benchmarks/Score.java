package io.freshet.benchmarks;

import com.google.common.math.Quantiles;
import java.util.List;
import java.util.Locale;

/** What one contender achieved: the medians of its runs, and the range of its speed. */
record Score(
        String name,
        double eventsPerSecond,
        double slowest,
        double fastest,
        double cpuSeconds,
        double peakMegabytes,
        double checkpointMegabytes,
        long stateBytes) {
    static Score of(String name, long events, List<Worker.Run> runs, double peakMegabytes) {
        double[] rates = runs.stream()
                .mapToDouble(run -> events / run.seconds())
                .sorted()
                .toArray();
        double[] cpu = runs.stream().mapToDouble(Worker.Run::cpuSeconds).toArray();
        return new Score(
                name,
                Quantiles.median().compute(rates),
                rates[0],
                rates[rates.length - 1],
                Quantiles.median().compute(cpu),
                peakMegabytes,
                runs.stream().mapToDouble(Worker.Run::checkpointMegabytes).max().orElseThrow(),
                runs.stream().mapToLong(Worker.Run::stateBytes).max().orElseThrow());
    }

    /** A table of the scores and, if there are two, of the first's ratios to the second. */
    static String table(List<Score> scores) {
        StringBuilder table = new StringBuilder(String.format(
                Locale.ROOT,
                "%-16s %10s %23s %12s %12s %14s%n",
                "",
                "events/s",
                "range",
                "CPU seconds",
                "peak RSS MB",
                "checkpoint MB"));
        for (Score score : scores) {
            String range = String.format(Locale.ROOT, "%,.0f - %,.0f", score.slowest, score.fastest);
            table.append(String.format(
                    Locale.ROOT,
                    "%-16s %,10.0f %23s %12.1f %,12.0f %,14.1f%n",
                    score.name,
                    score.eventsPerSecond,
                    range,
                    score.cpuSeconds,
                    score.peakMegabytes,
                    score.checkpointMegabytes));
        }
        if (scores.size() == 2) {
            Score first = scores.get(0);
            Score second = scores.get(1);
            table.append(String.format(
                    Locale.ROOT,
                    "%-16s %10.2f %23s %12.2f %12.2f%n",
                    first.name + " / " + second.name,
                    first.eventsPerSecond / second.eventsPerSecond,
                    "",
                    first.cpuSeconds / second.cpuSeconds,
                    first.peakMegabytes / second.peakMegabytes));
        }
        return table.toString();
    }
}
