package io.freshet.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** A Spark program in a process of its own, whose console is read a line at a time. */
final class SparkProcess implements AutoCloseable {
    private static final long LINE_SECONDS = 400;

    private final Process process;
    private final Writer input;
    private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();
    private final Thread killer = new Thread(this::kill);

    SparkProcess(ProcessBuilder command) throws IOException {
        process = command.redirectErrorStream(true).start();
        Runtime.getRuntime().addShutdownHook(killer);
        input = process.outputWriter(UTF_8);
        Thread reader = new Thread(() -> {
            try {
                process.inputReader(UTF_8).lines().forEach(line -> lines.add(Optional.of(line)));
            } catch (UncheckedIOException killed) {
                lines.add(Optional.of(killed.toString()));
            }
            lines.add(Optional.empty());
        });
        reader.setDaemon(true);
        reader.start();
    }

    void send(String line) {
        try {
            input.write(line + "\n");
            input.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The lines before the first that is a marker. */
    List<String> readUntil(Predicate<String> marker) {
        return read(line -> line.filter(marker).isPresent());
    }

    private List<String> read(Predicate<Optional<String>> last) {
        List<String> read = new ArrayList<>();
        try {
            while (true) {
                Optional<String> line = lines.poll(LINE_SECONDS, TimeUnit.SECONDS);
                if (line != null && last.test(line)) {
                    return read;
                }
                assertThat(line)
                        .as("Spark's next line, after:%n%s", String.join("\n", read))
                        .isPresent();
                read.add(line.get());
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** Waits for the program to succeed, and gives what it has printed. */
    List<String> finish() {
        List<String> output = read(Optional::isEmpty);
        assertThat(process.onExit().join().exitValue())
                .as(String.join("\n", output))
                .isZero();
        return output;
    }

    List<ProcessHandle> executors() {
        return process.descendants()
                .filter(child -> child.info().commandLine().orElse("").contains("-Dspark.driver.port"))
                .toList();
    }

    /** Sends SIGKILL to the driver, and then to all that it has started. */
    void kill() {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
    }

    @Override
    public void close() {
        kill();
        Runtime.getRuntime().removeShutdownHook(killer);
    }
}
