package io.freshet.benchmarks;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.openjdk.jmh.generators.core.BenchmarkGenerator;
import org.openjdk.jmh.generators.core.FileSystemDestination;
import org.openjdk.jmh.generators.reflection.RFGeneratorSource;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.format.OutputFormatFactory;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Single parts under JMH, each on one thread beside a plain way to do the same. JMH's harness is generated and compiled
 * when it is needed, which keeps its code out of the build and its checks.
 */
public final class Microbenchmarks {
    private static final List<Class<?>> PARTS =
            List.of(DecoderMicro.class, HashTableMicro.class, JoinMicro.class, ParquetMicro.class);
    private static final int ROWS = 500_000;
    private static final int WARM_UP_SECONDS = 3;

    private Microbenchmarks() {}

    static String run(BenchmarkOptions options) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("freshet-jmh");
        try {
            String classPath = folder + File.pathSeparator + System.getProperty("java.class.path");
            generateHarness(folder, classPath);
            Path report = folder.resolve("report.txt");
            List<String> command = new ArrayList<>();
            command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
            command.addAll(List.of(
                    "-Xmx" + options.heapOr(3072) + "m", "-XX:+UseParallelGC", "-D" + Benchmarks.LOG_LEVEL + "=error"));
            command.addAll(options.jvmOptions);
            command.addAll(List.of("-cp", classPath, Microbenchmarks.class.getName(), report.toString()));
            command.add(Long.toString(Math.max(2, Math.round(ROWS * options.scale / 2) * 2)));
            command.add(Integer.toString(WARM_UP_SECONDS * options.warmUps));
            command.add(Integer.toString(options.runs));
            if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
                throw new IOException("a microbenchmark failed");
            }
            return Files.readString(report);
        } finally {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }

    private static void generateHarness(Path folder, String classPath) throws IOException {
        RFGeneratorSource source = new RFGeneratorSource();
        source.processClasses(PARTS.toArray(Class<?>[]::new));
        FileSystemDestination destination = new FileSystemDestination(folder.toFile(), folder.toFile());
        BenchmarkGenerator generator = new BenchmarkGenerator();
        generator.generate(source, destination);
        generator.complete(source, destination);
        if (destination.hasErrors()) {
            throw new IOException("JMH refuses the microbenchmarks: " + destination.getErrors());
        }
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-nowarn", "-cp", classPath));
        try (Stream<Path> files = Files.walk(folder)) {
            files.map(Path::toString).filter(file -> file.endsWith(".java")).forEach(arguments::add);
        }
        var compiler = ToolProvider.getSystemJavaCompiler();
        if (compiler == null || compiler.run(null, null, null, arguments.toArray(String[]::new)) != 0) {
            throw new IOException("cannot compile JMH's harness, which needs a JDK");
        }
    }

    /** Takes the report's file, the rows of one call, and the seconds of warm-up and of measurement. */
    public static void main(String[] arguments) throws IOException, RunnerException {
        var settings = new OptionsBuilder()
                .param("rows", arguments[1])
                .forks(1)
                .warmupIterations(Integer.parseInt(arguments[2]))
                .warmupTime(TimeValue.seconds(1))
                .measurementIterations(Integer.parseInt(arguments[3]))
                .measurementTime(TimeValue.seconds(1))
                .shouldFailOnError(true)
                .build();
        Collection<RunResult> results =
                new Runner(settings, OutputFormatFactory.createFormatInstance(System.err, VerboseMode.NORMAL)).run();
        Files.writeString(Path.of(arguments[0]), table(results, Long.parseLong(arguments[1])));
    }

    private static String table(Collection<RunResult> results, long rows) {
        StringBuilder table = new StringBuilder(String.format(
                Locale.ROOT, "%,d rows a call, one thread%n%-32s %12s %27s%n", rows, "", "rows/s", "range"));
        for (RunResult result : results) {
            var calls = result.getPrimaryResult().getStatistics();
            table.append(String.format(
                    Locale.ROOT,
                    "%-32s %,12.0f %,12.0f - %,12.0f%n",
                    result.getParams()
                            .getBenchmark()
                            .substring(Micro.class.getPackageName().length() + 1),
                    rows * calls.getMean(),
                    rows * calls.getMin(),
                    rows * calls.getMax()));
        }
        return table.toString();
    }
}
