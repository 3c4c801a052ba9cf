package io.freshet.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A contender's JVM, which lives through all its runs so that it warms up.
 *
 * <p>A run is a folder with {@code settings.properties} and {@code statements.sql}, one statement to a line. The JVM
 * reads the folder's name from its standard input, does the run, and prints {@code done START END LOCATION}: the
 * wall-clock milliseconds of the first record read and of the last commit, and the table's metadata file.
 */
final class Worker implements AutoCloseable {
    static final String SETTINGS = "settings.properties";
    static final String STATEMENTS = "statements.sql";

    private static final Pattern DONE = Pattern.compile("done ([1-9]\\d*) (\\d+) (.+)");
    private static final long SAMPLE_MILLIS = 20;
    private static final long EXIT_SECONDS = 30;

    private final Contender contender;
    private final Process process;
    private final BufferedReader answers;
    private final Writer requests;

    /** One run, from the first record read to the commit. */
    record Run(double seconds, double cpuSeconds, String metadataLocation) {}

    Worker(Contender contender) throws IOException, InterruptedException {
        this.contender = contender;
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("-Xmx" + contender.heapMegabytes() + "m");
        command.add("-Xmn" + contender.heapMegabytes() / 2 + "m");
        command.add("-XX:+UseParallelGC");
        command.add("-XX:+ExitOnOutOfMemoryError");
        command.add("-D" + Benchmarks.LOG_LEVEL + "=error");
        command.addAll(contender.launchArguments());
        process = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
        answers = process.inputReader(UTF_8);
        requests = process.outputWriter(UTF_8);
    }

    String name() {
        return contender.name();
    }

    Run run(Workload workload, String broker, Path folder) throws IOException, InterruptedException {
        Files.createDirectories(folder);
        Properties settings = new Properties();
        settings.putAll(contender.settings(folder));
        try (Writer out = Files.newBufferedWriter(folder.resolve(SETTINGS))) {
            settings.store(out, null);
        }
        Files.write(
                folder.resolve(STATEMENTS),
                contender.statements(workload, broker, folder).stream()
                        .map(statement -> statement.replace('\n', ' '))
                        .toList());
        NavigableMap<Long, Duration> cpu = new TreeMap<>();
        sample(cpu);
        requests.write(folder + "\n");
        requests.flush();
        while (true) {
            sample(cpu);
            if (answers.ready()) {
                String line = answers.readLine();
                Matcher done = DONE.matcher(line);
                if (done.matches()) {
                    sample(cpu);
                    long start = Long.parseLong(done.group(1));
                    long end = Long.parseLong(done.group(2));
                    // The samples inside the window, so that neither start-up nor shutdown is charged.
                    Duration used = cpu.floorEntry(end)
                            .getValue()
                            .minus(cpu.ceilingEntry(start).getValue());
                    return new Run((end - start) / 1e3, Math.max(0, used.toMillis()) / 1e3, done.group(3));
                }
                System.err.println(line);
            } else if (process.waitFor(SAMPLE_MILLIS, TimeUnit.MILLISECONDS)) {
                answers.lines().forEach(System.err::println);
                throw new IOException("%s stopped with exit status %s".formatted(name(), process.exitValue()));
            }
        }
    }

    /** The most memory that the JVM has had resident, in all its runs; NaN where the system does not tell. */
    double peakMegabytes() throws IOException {
        Path status = Path.of("/proc", Long.toString(process.pid()), "status");
        Matcher peak =
                Pattern.compile("VmHWM:\\s*(\\d+) kB").matcher(Files.exists(status) ? Files.readString(status) : "");
        return peak.find() ? Long.parseLong(peak.group(1)) / 1024.0 : Double.NaN;
    }

    /** Lets the JVM exit by itself, so that it writes out any recording. */
    @Override
    public void close() throws IOException {
        try {
            requests.close();
            process.waitFor(EXIT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            process.destroyForcibly();
        }
    }

    private void sample(NavigableMap<Long, Duration> cpu) {
        process.info().totalCpuDuration().ifPresent(used -> cpu.put(System.currentTimeMillis(), used));
    }
}
