package io.freshet.engine.io;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;

/** Immutable files in the warehouse. A store travels to executors with their tasks. */
public interface FileStore extends Serializable {
    /** A new file, which is durable once the stream is closed. */
    OutputStream create(String location) throws IOException;

    /** A file's bytes from {@code offset} on. */
    InputStream open(String location, long offset) throws IOException;

    /** Removes a file, if it is there. */
    void delete(String location) throws IOException;
}
