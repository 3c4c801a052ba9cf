package io.freshet.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
 * reads the folder's name from its standard input, does the run, and prints {@code done START END EVENTS STATE RESULT}:
 * the wall-clock milliseconds of the first record read and of the end, the events read, the bytes of state if it knows
 * them, and the file that has the result.
 */
final class Worker implements AutoCloseable {
    /** The result of a run that keeps none. */
    static final String NOWHERE = "-";

    private static final String SETTINGS = "settings.properties";
    private static final String STATEMENTS = "statements.sql";
    private static final Pattern DONE = Pattern.compile("done ([1-9]\\d*) (\\d+) (\\d+) (\\d+) (.+)");
    private static final Pattern COLLECTION = Pattern.compile("M->(\\d+)M");
    private static final long SAMPLE_MILLIS = 20;
    private static final int SAMPLES_PER_LISTING = 5;
    private static final long EXIT_SECONDS = 30;
    private static final int LARGE_HEAP_MEGABYTES = 8192;
    private static final double MEGABYTE = 1 << 20;

    private final Contender contender;
    private final Path collectorLog = Files.createTempFile("freshet-bench", ".log");
    private final Process process;
    private final BufferedReader answers;
    private final Writer requests;

    /**
     * One run, from the first record read to the last checkpoint or commit.
     *
     * @param heapMegabytes the most that was left in the heap after a collection
     * @param checkpointMegabytes the largest checkpoint seen on disk
     */
    record Run(
            double seconds,
            double cpuSeconds,
            long events,
            double heapMegabytes,
            double checkpointMegabytes,
            long stateBytes,
            String result) {}

    /** What a contender's JVM does for a run. It returns an {@link #answer}. */
    interface Runner {
        String run(Path folder, Map<String, String> settings, List<String> statements);
    }

    Worker(Contender contender) throws IOException, InterruptedException {
        this.contender = contender;
        int heap = contender.heapMegabytes();
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("-Xmx" + heap + "m");
        command.add("-Xms" + heap + "m");
        command.add("-Xmn" + heap / (heap > LARGE_HEAP_MEGABYTES ? 3 : 2) + "m");
        command.add("-XX:+UseParallelGC");
        command.add("-XX:+ExitOnOutOfMemoryError");
        command.add("-Xlog:gc:file=\"" + collectorLog + "\"::filecount=0");
        command.add("-D" + Benchmarks.LOG_LEVEL + "=error");
        command.addAll(contender.launchArguments());
        process = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
        answers = process.inputReader(UTF_8);
        requests = process.outputWriter(UTF_8);
    }

    /** The loop of a contender's JVM. */
    static void serve(Runner runner) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            Path folder = Path.of(line);
            Properties settings = new Properties();
            try (Reader reader = Files.newBufferedReader(folder.resolve(SETTINGS))) {
                settings.load(reader);
            }
            String answer =
                    runner.run(folder, Maps.fromProperties(settings), Files.readAllLines(folder.resolve(STATEMENTS)));
            System.gc();
            System.out.println(answer);
        }
    }

    static String answer(long startMillis, long endMillis, long events, long stateBytes, String result) {
        return "done %s %s %s %s %s".formatted(startMillis, endMillis, events, stateBytes, result);
    }

    Contender contender() {
        return contender;
    }

    String name() {
        return contender.name();
    }

    boolean isAlive() {
        return process.isAlive();
    }

    Run run(Drain drain, Path folder) throws IOException, InterruptedException {
        describe(drain, folder);
        int logged = Math.toIntExact(Files.size(collectorLog));
        NavigableMap<Long, Duration> cpu = new TreeMap<>();
        long checkpointBytes = 0;
        sample(cpu);
        requests.write(folder + "\n");
        requests.flush();
        for (long samples = 0; ; samples++) {
            sample(cpu);
            boolean answered = answers.ready();
            if (answered || samples % SAMPLES_PER_LISTING == 0) {
                checkpointBytes = Math.max(checkpointBytes, largestCheckpoint(folder));
            }
            if (answered) {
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
                    return new Run(
                            Math.max(1, end - start) / 1e3,
                            Math.max(0, used.toMillis()) / 1e3,
                            Long.parseLong(done.group(3)),
                            heapMegabytesSince(logged),
                            checkpointBytes / MEGABYTE,
                            Long.parseLong(done.group(4)),
                            done.group(5));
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
            Files.deleteIfExists(collectorLog);
        }
    }

    private void describe(Drain drain, Path folder) throws IOException {
        Files.createDirectories(folder);
        Properties settings = new Properties();
        settings.putAll(contender.settings(drain, folder));
        try (Writer out = Files.newBufferedWriter(folder.resolve(SETTINGS))) {
            settings.store(out, null);
        }
        Files.write(
                folder.resolve(STATEMENTS),
                contender.statements(drain, folder).stream()
                        .map(statement -> statement.replace('\n', ' '))
                        .toList());
    }

    private void sample(NavigableMap<Long, Duration> cpu) {
        process.info().totalCpuDuration().ifPresent(used -> cpu.put(System.currentTimeMillis(), used));
    }

    private double heapMegabytesSince(int logged) throws IOException {
        return COLLECTION
                .matcher(Files.readString(collectorLog).substring(logged))
                .results()
                .mapToDouble(collection -> Double.parseDouble(collection.group(1)))
                .max()
                .orElse(Double.NaN);
    }

    private long largestCheckpoint(Path folder) throws IOException {
        Map<Path, Long> sizes = new HashMap<>();
        Files.walkFileTree(folder, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                contender
                        .checkpointOf(file)
                        .ifPresent(checkpoint -> sizes.merge(checkpoint, attributes.size(), Long::sum));
                return FileVisitResult.CONTINUE;
            }

            /** The engine deletes files all the time. */
            @Override
            public FileVisitResult visitFileFailed(Path file, IOException gone) {
                return FileVisitResult.CONTINUE;
            }
        });
        return sizes.values().stream().reduce(0L, Math::max);
    }
}
