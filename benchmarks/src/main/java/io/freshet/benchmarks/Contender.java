package io.freshet.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An engine under test: how to start its JVM, and how to put a workload to it. */
interface Contender {
    int PARALLELISM = 2;
    int CHECKPOINT_SECONDS = 10;

    String name();

    /** The limit of its heap, half of which is for young objects. */
    int heapMegabytes();

    /** What follows {@code java} and the options that both sides share. */
    List<String> launchArguments() throws IOException, InterruptedException;

    Map<String, String> settings(Path folder);

    /** Statements that leave the workload's result in a committed Iceberg table under the folder. */
    List<String> statements(Workload workload, String broker, Path folder);
}
