package io.freshet.engine.capture;

import io.freshet.engine.io.FileStore;
import java.util.List;
import java.util.concurrent.Executor;

/** The folder in the warehouse where a {@link LogSource} keeps what it has read. */
public record Spool(FileStore files, String folder, Lister lister, Executor background) {
    /** Lists the names of the files in the folder. */
    @FunctionalInterface
    public interface Lister {
        List<String> names();
    }
}
