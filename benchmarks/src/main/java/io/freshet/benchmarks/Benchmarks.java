package io.freshet.benchmarks;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The {@code freshet bench} command. Progress goes to standard error, and the results to standard output. */
@Command(
        name = "freshet bench",
        sortOptions = false,
        description = "Measures Freshet beside its peers, and checks every result.")
public final class Benchmarks implements Callable<Integer> {
    static final String LOG_LEVEL = "org.slf4j.simpleLogger.defaultLogLevel";

    private static final Map<String, Benchmark> BY_NAME = ImmutableMap.<String, Benchmark>builder()
            .put("logistics", options -> Comparison.besideFlink(options).report(new Logistics(options.scale)))
            .put(
                    "nexmark",
                    options -> Series.besideFlink(Nexmark.SUITE, options).run().text())
            .put("fleet", Fleet::run)
            .put(
                    "payments",
                    options -> Series.besideFlink(Payments.SUITE, options).run().text())
            .put("filter", Payments::filter)
            .put("latency", Latency::run)
            .put("spill", Spilling::run)
            .put("scaling", Scaling::run)
            .put("micro", Microbenchmarks::run)
            .put("cdc", CdcBenchmark::run)
            .put("lakehouse", new Lakehouse())
            .put("serve", ServeBenchmark::run)
            .put("spark", SparkBenchmark::run)
            .put("trino", new TrinoBenchmark())
            .buildOrThrow();

    @Parameters(
            paramLabel = "NAME",
            completionCandidates = Names.class,
            description = "The benchmarks to run: ${COMPLETION-CANDIDATES}. Default: all.")
    private List<String> names = new ArrayList<>();

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Mixin
    private BenchmarkOptions options = new BenchmarkOptions();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this text.")
    boolean help;

    public static void main(String[] arguments) {
        System.setProperty(LOG_LEVEL, "error");
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Benchmarks());
    }

    @Override
    public Integer call() throws InterruptedException, ExecutionException {
        options.mistake().ifPresent(mistake -> {
            throw new CommandLine.ParameterException(spec.commandLine(), mistake);
        });
        Map<String, Benchmark> chosen = names.isEmpty() ? BY_NAME : Maps.toMap(names, this::find);
        try {
            for (Map.Entry<String, Benchmark> benchmark : chosen.entrySet()) {
                System.out.println(
                        benchmark.getKey() + ": " + benchmark.getValue().run(options));
            }
        } catch (IOException e) {
            System.err.println("error: " + e.getMessage());
            return 1;
        }
        return 0;
    }

    private Benchmark find(String name) {
        Benchmark benchmark = BY_NAME.get(name);
        if (benchmark == null) {
            throw new CommandLine.ParameterException(
                    spec.commandLine(),
                    "there is no benchmark \"%s\"; choose from %s".formatted(name, BY_NAME.keySet()));
        }
        return benchmark;
    }

    /** The names, for the help text. */
    static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return BY_NAME.keySet().iterator();
        }
    }
}
