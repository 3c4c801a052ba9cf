package io.freshet.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An engine under test: how to start its JVM, and how to put a query to it. */
interface Contender {
    int PARALLELISM = 2;
    int CHECKPOINT_SECONDS = 10;

    String name();

    int heapMegabytes();

    /** What follows {@code java} and the options that both sides share. */
    List<String> launchArguments() throws IOException, InterruptedException;

    Map<String, String> settings(Drain drain, Path folder);

    /** Statements that do the run, and write only under the folder. */
    List<String> statements(Drain drain, Path folder);

    /** The checkpoint that a file of a run belongs to, if any. */
    Optional<Path> checkpointOf(Path file);
}
