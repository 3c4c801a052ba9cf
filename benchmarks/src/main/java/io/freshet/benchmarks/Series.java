package io.freshet.benchmarks;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs a suite's queries one after another, over a backlog that is published once. For each, the sides first give their
 * results, which must be equal, and are then timed into a blackhole, in turn.
 *
 * @param checkers the sides whose results are compared
 * @param timed the sides that are timed
 */
record Series(Suite suite, BenchmarkOptions options, List<Contender> checkers, List<Contender> timed) {
    private static final int LEAST_WARM_UP_EVENTS = 100_000;

    static Series besideFlink(Suite suite, BenchmarkOptions options) throws IOException {
        List<Contender> sides = options.chosen(
                List.of(
                        options.freshet(suite.heapMegabytes()),
                        new FlinkContender(options.flinkHeapOr(suite.heapMegabytes()), options.flinkSettings)),
                Contender::name);
        return new Series(suite, options, sides, sides);
    }

    /** Leaves Flink only the check. */
    Series withoutTimingFlink() {
        return new Series(
                suite,
                options,
                checkers,
                timed.stream().filter(side -> !(side instanceof FlinkContender)).toList());
    }

    /** Also times this side, which gives no result. */
    Series beside(Contender floor) {
        return new Series(
                suite,
                options,
                checkers,
                Stream.concat(timed.stream(), Stream.of(floor)).toList());
    }

    /**
     * Runs the chosen queries. One that fails does not stop the others.
     *
     * @throws IOException at the end, if any failed or gave different results
     */
    Scoreboard run() throws IOException, InterruptedException, ExecutionException {
        List<Query> queries = options.chosenQueries(suite.queries());
        double share = Objects.requireNonNullElse(options.checked, suite.checked());
        try (Arena arena = new Arena()) {
            Backlog backlog = Backlog.publish(arena.broker(), "", suite.topics().apply(options.scale));
            Backlog sample = share == 1
                    ? backlog
                    : Backlog.publish(arena.broker(), "sample_", suite.topics().apply(options.scale * share));
            Scoreboard board = new Scoreboard(suite.name(), heading(backlog, sample));
            List<String> failures = new ArrayList<>();
            for (Query query : queries) {
                try {
                    Drain checked = new Drain(sample, query, Drain.Output.ROWS);
                    String check = check(arena, checked);
                    if (share < 1 && (query.equals(queries.get(0)) || checked.events() < LEAST_WARM_UP_EVENTS)) {
                        // A sample is too small to compile the readers and to touch the heap, and some are too small to
                        // compile anything.
                        for (Contender side : timed) {
                            arena.run(
                                    side,
                                    blackhole(backlog, query, query.tunings().get(0)));
                        }
                    }
                    System.err.print(board.add(query.name(), time(arena, backlog, query), check));
                    board.save(options.out);
                } catch (IOException e) {
                    failures.add(query.name() + ": " + e.getMessage());
                    System.err.println("error in " + Iterables.getLast(failures));
                }
            }
            if (!failures.isEmpty()) {
                throw new IOException(String.join("; ", failures) + "\n" + board.text());
            }
            return board;
        }
    }

    private String heading(Backlog backlog, Backlog sample) {
        return String.format(
                Locale.ROOT,
                "%,d events, results checked on %,d; median of %d; %d cores, Java %d; heaps: %s",
                backlog.events(),
                sample.events(),
                options.runsOr(suite.runs()),
                Runtime.getRuntime().availableProcessors(),
                Runtime.version().feature(),
                timed.stream()
                        .map(side -> String.format(Locale.ROOT, "%s %,d MB", side.name(), side.heapMegabytes()))
                        .collect(Collectors.joining(", ")));
    }

    private String check(Arena arena, Drain drain) throws IOException, InterruptedException {
        Map<String, Fingerprint> results = new LinkedHashMap<>();
        for (Contender side : checkers) {
            results.put(side.name(), Fingerprint.ofResult(arena.run(side, drain).result()));
        }
        if (Set.copyOf(results.values()).size() > 1) {
            throw new IOException("the results differ: " + results);
        }
        return results.size() < 2
                ? "not compared"
                : String.format(
                        Locale.ROOT,
                        "%,d equal",
                        results.values().iterator().next().rows());
    }

    private List<Scoreboard.Entry> time(Arena arena, Backlog backlog, Query query)
            throws IOException, InterruptedException {
        Map<Contender, Drain> drains = new LinkedHashMap<>();
        for (Contender side : timed) {
            Drain drain = fastest(arena, side, backlog, query);
            drains.put(side, drain);
            // The check was one warm-up.
            for (int done = checkers.contains(side) ? 1 : 0; done < options.warmUps; done++) {
                arena.run(side, drain);
            }
        }
        ListMultimap<Contender, Worker.Run> runs = ArrayListMultimap.create();
        for (int round = 0; round < options.runsOr(suite.runs()); round++) {
            for (Map.Entry<Contender, Drain> side : drains.entrySet()) {
                runs.put(side.getKey(), arena.run(side.getKey(), side.getValue()));
            }
        }
        return drains.entrySet().stream()
                .map(side -> Scoreboard.Entry.of(
                        side.getKey().name(), side.getValue().events(), runs.get(side.getKey())))
                .toList();
    }

    private Drain blackhole(Backlog backlog, Query query, FlinkTuning tuning) {
        return new Drain(backlog, query, tuning, Drain.Output.BLACKHOLE, options.limitSeconds);
    }

    /** The run to time. With {@code --tune}, Flink first tries each of the query's tunings. */
    private Drain fastest(Arena arena, Contender side, Backlog backlog, Query query)
            throws IOException, InterruptedException {
        List<Drain> candidates = query.tunings().stream()
                .map(tuning -> blackhole(backlog, query, tuning))
                .toList();
        if (!options.tune || !(side instanceof FlinkContender) || candidates.size() == 1) {
            return candidates.get(0);
        }
        NavigableMap<Double, Drain> bySpeed = new TreeMap<>();
        for (Drain candidate : candidates) {
            Worker.Run run = arena.run(side, candidate);
            bySpeed.put(run.events() / run.seconds(), candidate);
            System.err.printf(
                    Locale.ROOT,
                    "%s, %s: %,.0f events/s, %.1f CPU s%n",
                    query.name(),
                    candidate.tuning(),
                    run.events() / run.seconds(),
                    run.cpuSeconds());
        }
        return bySpeed.lastEntry().getValue();
    }
}
