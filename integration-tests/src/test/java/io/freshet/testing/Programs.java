package io.freshet.testing;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Finds, installs and runs local programs. */
public final class Programs {
    private static final Duration PROBE_LIMIT = Duration.ofMinutes(1);
    private static final Duration INSTALL_LIMIT = Duration.ofMinutes(10);
    private static final Path CACHE = Optional.ofNullable(System.getenv("FRESHET_TEST_CACHE"))
            .map(Path::of)
            .orElse(Path.of(System.getProperty("user.home"), ".cache", "freshet"));

    private Programs() {}

    /**
     * A program from the cache or the PATH, or else newly installed from conda-forge into the cache.
     *
     * @param folder the name of its environment in the cache
     * @param probe arguments with which a usable copy exits with 0
     */
    static synchronized Path findOrInstall(String program, List<String> probe, String folder, String... packages)
            throws IOException, MissingServiceException {
        Path prefix = Files.createDirectories(CACHE).resolve(folder);
        Path cached = prefix.resolve("bin").resolve(program);
        try (FileChannel lock = FileChannel.open(
                CACHE.resolve(folder + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            lock.lock();
            Optional<Path> found = Stream.concat(Stream.of(cached), onPath(program).stream())
                    .filter(candidate -> works(candidate, probe))
                    .findFirst();
            if (found.isPresent()) {
                return found.get();
            }
            if (Thread.currentThread().isInterrupted()) {
                // The probe was cut short, and an installation would replace a copy that other tests may be using.
                throw new IOException("the search for " + program + " was interrupted");
            }
            install(prefix, packages);
            checkState(works(cached, probe), "%s was installed, but does not run", cached);
            return cached;
        }
    }

    /** Runs a program to its end and gives its standard output. A failure's message holds its standard error. */
    public static String run(List<String> command, Map<String, String> environment, Duration limit) throws IOException {
        return run(builder(command, environment), limit);
    }

    static String run(ProcessBuilder command, Duration limit) throws IOException {
        String name = command.command().get(0);
        Path output = Files.createTempFile("freshet-program", ".out");
        Path errors = Files.createTempFile("freshet-program", ".err");
        try {
            Process process = command.redirectOutput(output.toFile())
                    .redirectError(errors.toFile())
                    .start();
            try {
                process.getOutputStream().close();
                boolean ended = process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS);
                if (!ended || process.exitValue() != 0) {
                    throw new IOException(name + (ended ? " failed: " : " did not end: ") + Files.readString(errors));
                }
                return Files.readString(output);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IOException(name + " was interrupted", e);
            } finally {
                process.destroyForcibly();
            }
        } finally {
            Files.delete(output);
            Files.delete(errors);
        }
    }

    /** A process that inherits none of the user's cloud settings. */
    static ProcessBuilder builder(List<String> command, Map<String, String> environment) {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().keySet().removeIf(name -> name.matches("(AWS|MINIO|PYICEBERG)_.*"));
        builder.environment().putAll(environment);
        return builder;
    }

    private static void install(Path prefix, String... packages) throws MissingServiceException {
        List<String> command = new ArrayList<>(List.of(
                "micromamba", "create", "-y", "-p", prefix.toString(), "--override-channels", "-c", "conda-forge"));
        command.addAll(List.of(packages));
        String spelled = String.join(" ", command);
        if (onPath("micromamba").isEmpty()) {
            throw new MissingServiceException("install micromamba, so that the tests can run `" + spelled + "`");
        }
        System.err.println("Installing a test service: " + spelled);
        try {
            run(command, Map.of(), INSTALL_LIMIT);
        } catch (IOException e) {
            System.err.println(e.getMessage());
            throw new MissingServiceException("get `" + spelled + "` to succeed");
        }
    }

    static boolean works(Path program, List<String> probe) {
        try {
            run(
                    ImmutableList.<String>builder()
                            .add(program.toString())
                            .addAll(probe)
                            .build(),
                    Map.of(),
                    PROBE_LIMIT);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** A program that the tests do not install. */
    static Path findOnPath(String program) throws MissingServiceException {
        return onPath(program).orElseThrow(() -> new MissingServiceException("put " + program + " on the PATH"));
    }

    private static Optional<Path> onPath(String program) {
        return Splitter.on(File.pathSeparatorChar)
                .omitEmptyStrings()
                .splitToStream(System.getenv().getOrDefault("PATH", ""))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
    }
}
