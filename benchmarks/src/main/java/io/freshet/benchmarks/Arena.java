package io.freshet.benchmarks;

import com.google.common.io.Closer;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.util.concurrent.Uninterruptibles;
import io.freshet.cli.kafka.LocalBroker;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** What the runs of one benchmark share: a folder, a broker and a JVM for each contender. None outlives it. */
final class Arena implements AutoCloseable {
    private final Path scratch = Files.createTempDirectory("freshet-bench");
    private final Closer closer = Closer.create();
    private final Map<Contender, Worker> workers = new HashMap<>();
    private final LocalBroker broker;

    Arena() throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::abandon));
        closer.register(() -> delete(scratch));
        broker = LocalBroker.start(scratch.resolve("broker"), 0);
        closer.register(broker::close);
    }

    String broker() {
        return broker.address();
    }

    /** The contender's JVM, which is started again if it has died. */
    Worker worker(Contender contender) throws IOException, InterruptedException {
        Worker worker = workers.get(contender);
        if (worker == null || !worker.isAlive()) {
            worker = new Worker(contender);
            closer.register(worker::close);
            workers.put(contender, worker);
        }
        return worker;
    }

    /** An empty folder for a run. The last run's files are deleted. */
    Path nextFolder() throws IOException {
        Path runs = scratch.resolve("runs");
        try {
            delete(runs);
        } catch (FileSystemException e) {
            // A job that was cut short is still removing its checkpoints.
            Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(2));
            delete(runs);
        }
        return Files.createTempDirectory(Files.createDirectory(runs), "run");
    }

    /** Does a run, and makes sure that it has read the whole backlog unless it was to be cut short. */
    Worker.Run run(Contender contender, Drain drain) throws IOException, InterruptedException {
        Worker.Run run = worker(contender).run(drain, nextFolder());
        if (run.events() < drain.events() && (drain.limitSeconds() == 0 || run.seconds() < drain.limitSeconds())) {
            throw new IOException("%s read %s of %s events".formatted(contender.name(), run.events(), drain.events()));
        }
        return run;
    }

    @Override
    public void close() throws IOException {
        closer.close();
    }

    /** Leaves no busy JVM and no backlog behind when the command is stopped. */
    private void abandon() {
        for (ProcessHandle child : ProcessHandle.current().descendants().toList()) {
            child.destroyForcibly();
        }
        try {
            delete(scratch);
        } catch (IOException e) {
            System.err.println("warning: cannot delete all of " + scratch);
        }
    }

    private static void delete(Path folder) throws IOException {
        if (Files.exists(folder)) {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }
}
