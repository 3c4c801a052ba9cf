package io.freshet.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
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

    @Option(names = "--runs", paramLabel = "N", description = "Timed runs of each side. Default: 3.")
    int runs = 3;

    @Option(
            names = "--warm-ups",
            paramLabel = "N",
            description = "Untimed runs of each side, in the same JVM. Default: 1.")
    int warmUps = 1;

    @Option(names = "--only", paramLabel = "SIDE", description = "Runs one side, such as freshet or flink.")
    @Nullable
    String only;

    @Option(names = "--heap", paramLabel = "MB", description = "Freshet's heap. Default: ${DEFAULT-VALUE}.")
    int heapMegabytes = 1280;

    @Option(names = "--flink-heap", paramLabel = "MB", description = "Flink's heap. Default: ${DEFAULT-VALUE}.")
    int flinkHeapMegabytes = 8192;

    @Option(
            names = "--jvm",
            paramLabel = "OPTION",
            description = "An option for Freshet's JVM, such as --jvm=-XX:StartFlightRecording=filename=run.jfr.")
    List<String> jvmOptions = new ArrayList<>();

    @Option(names = "--set", paramLabel = "NAME=VALUE", description = "A setting for Freshet.")
    Map<String, String> freshetSettings = new HashMap<>();

    @Option(names = "--set-flink", paramLabel = "NAME=VALUE", description = "A setting for Flink.")
    Map<String, String> flinkSettings = new HashMap<>();

    /** What is wrong with the options, if anything. */
    Optional<String> mistake() {
        if (!(scale > 0 && scale <= MAX_SCALE)) {
            return Optional.of("--scale must be above 0 and at most " + MAX_SCALE);
        }
        if (runs < 1 || warmUps < 0) {
            return Optional.of("--runs must be at least 1, and --warm-ups at least 0");
        }
        if (Math.min(heapMegabytes, flinkHeapMegabytes) < MIN_HEAP_MEGABYTES) {
            return Optional.of("--heap and --flink-heap are in megabytes, and must be at least " + MIN_HEAP_MEGABYTES);
        }
        return Optional.empty();
    }

    /** The sides that {@code --only} leaves. */
    <T> List<T> chosen(List<T> sides, Function<T, String> name) throws IOException {
        List<T> chosen = sides.stream()
                .filter(side -> only == null || name.apply(side).equalsIgnoreCase(only))
                .toList();
        if (chosen.isEmpty()) {
            throw new IOException("there is no side \"%s\"; choose from %s"
                    .formatted(only, sides.stream().map(name).toList()));
        }
        return chosen;
    }
}
