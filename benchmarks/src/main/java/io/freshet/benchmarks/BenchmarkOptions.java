package io.freshet.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code freshet bench}. Each benchmark reads those that apply to it. */
final class BenchmarkOptions {
    private static final int MAX_SCALE = 1000;
    private static final int MIN_HEAP_MEGABYTES = 128;

    @Option(names = "--scale", paramLabel = "FACTOR", description = "Multiplies the number of events. Default: 1.")
    double scale = 1;

    @Option(
            names = "--warm-ups",
            paramLabel = "N",
            description = "Untimed runs of each side, in the same JVM. Default: 1.")
    int warmUps = 1;

    @Option(names = "--only", paramLabel = "SIDE", description = "Runs one side, such as freshet or flink.")
    @Nullable
    String only;

    @Option(names = "--queries", paramLabel = "NAME", split = ",", description = "Runs these queries, such as q3,q5.")
    List<String> queries = new ArrayList<>();

    @Option(
            names = "--check",
            paramLabel = "SHARE",
            description = "Compares results at this share of the scale. Default: 1, or 0.02 for nexmark.")
    @Nullable
    Double checked;

    @Option(
            names = "--limit",
            paramLabel = "SECONDS",
            description = "Stops a timed run of Flink after so long, and scores it by the events read.")
    int limitSeconds;

    @Option(names = "--tune", description = "Tries several settings of Flink for each query, and times the fastest.")
    boolean tune;

    @Option(names = "--out", paramLabel = "DIR", description = "Writes NAME.md and NAME.svg there after each query.")
    @Nullable
    Path out;

    @Option(
            names = "--jvm",
            paramLabel = "OPTION",
            description = "An option for Freshet's JVM, such as --jvm=-XX:StartFlightRecording=filename=run.jfr.")
    List<String> jvmOptions = new ArrayList<>();

    @Option(names = "--set", paramLabel = "NAME=VALUE", description = "A setting for Freshet.")
    Map<String, String> freshetSettings = new HashMap<>();

    @Option(names = "--set-flink", paramLabel = "NAME=VALUE", description = "A setting for Flink.")
    Map<String, String> flinkSettings = new HashMap<>();

    int runs = 3;
    int heapMegabytes = 1280;
    int flinkHeapMegabytes = 8192;

    private boolean runsGiven;
    private boolean heapGiven;
    private boolean flinkHeapGiven;

    @Option(names = "--runs", paramLabel = "N", description = "Timed runs of each side. Default: 3, or 1 for nexmark.")
    void setRuns(int given) {
        runs = given;
        runsGiven = true;
    }

    @Option(names = "--heap", paramLabel = "MB", description = "Freshet's heap. Each benchmark has its default.")
    void setHeap(int given) {
        heapMegabytes = given;
        heapGiven = true;
    }

    @Option(names = "--flink-heap", paramLabel = "MB", description = "Flink's heap. Each benchmark has its default.")
    void setFlinkHeap(int given) {
        flinkHeapMegabytes = given;
        flinkHeapGiven = true;
    }

    int runsOr(int usual) {
        return runsGiven ? runs : usual;
    }

    int heapOr(int usual) {
        return heapGiven ? heapMegabytes : usual;
    }

    int flinkHeapOr(int usual) {
        return flinkHeapGiven ? flinkHeapMegabytes : usual;
    }

    Contender freshet(int usualHeapMegabytes) {
        return new FreshetContender(heapOr(usualHeapMegabytes), jvmOptions, freshetSettings);
    }

    /** What is wrong with the options, if anything. */
    Optional<String> mistake() {
        if (!(scale > 0 && scale <= MAX_SCALE)) {
            return Optional.of("--scale must be above 0 and at most " + MAX_SCALE);
        }
        if (runs < 1 || warmUps < 0 || limitSeconds < 0) {
            return Optional.of("--runs must be at least 1, and --warm-ups and --limit at least 0");
        }
        if (checked != null && !(checked > 0 && checked <= 1)) {
            return Optional.of("--check must be above 0 and at most 1");
        }
        if (Math.min(heapMegabytes, flinkHeapMegabytes) < MIN_HEAP_MEGABYTES) {
            return Optional.of("--heap and --flink-heap are in megabytes, and must be at least " + MIN_HEAP_MEGABYTES);
        }
        return Optional.empty();
    }

    /** The sides that {@code --only} leaves. */
    <T> List<T> chosen(List<T> sides, Function<T, String> name) throws IOException {
        return only == null ? sides : List.of(find("side", only, sides, name));
    }

    /** The queries that {@code --queries} names, in its order. A benchmark of one query always runs it. */
    List<Query> chosenQueries(List<Query> all) throws IOException {
        if (queries.isEmpty() || all.size() == 1) {
            return all;
        }
        List<Query> chosen = new ArrayList<>();
        for (String name : new LinkedHashSet<>(queries)) {
            chosen.add(find("query", name, all, Query::name));
        }
        return chosen;
    }

    private static <T> T find(String kind, String wanted, List<T> all, Function<T, String> name) throws IOException {
        return all.stream()
                .filter(one -> name.apply(one).equalsIgnoreCase(wanted))
                .findFirst()
                .orElseThrow(() -> new IOException("there is no %s \"%s\"; choose from %s"
                        .formatted(kind, wanted, all.stream().map(name).toList())));
    }
}
