package io.freshet.testing;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Stops what the fixture started, last first, when the JVM ends. */
final class Teardown {
    private static final Deque<AutoCloseable> STARTED = new ConcurrentLinkedDeque<>();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Teardown::run, "service-teardown"));
    }

    private Teardown() {}

    static <T extends AutoCloseable> T atExit(T resource) {
        STARTED.push(resource);
        return resource;
    }

    static Path temporaryFolder(String purpose) throws IOException {
        Path folder = Files.createTempDirectory("freshet-" + purpose);
        atExit(() -> MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE));
        return folder;
    }

    private static void run() {
        for (AutoCloseable resource : STARTED) {
            try {
                resource.close();
            } catch (Exception e) {
                System.err.println("Stopping a test service failed: " + e);
            }
        }
    }
}
