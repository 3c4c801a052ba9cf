package io.freshet.engine.state;

import static com.google.common.base.Preconditions.checkArgument;

import io.freshet.engine.io.FileStore;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.TreeMap;

/** Files on the heap, which a test can look at and damage. */
public final class MemoryFileStore implements FileStore {
    private static final long serialVersionUID = 1;

    private final TreeMap<String, byte[]> files = new TreeMap<>();

    private long writtenBytes;

    /** All that has been written, to finished files or not. */
    public long writtenBytes() {
        return writtenBytes;
    }

    /** The files by location. Changes write through. */
    public Map<String, byte[]> files() {
        return files;
    }

    @Override
    public OutputStream create(String location) {
        checkArgument(!files.containsKey(location), "%s is written twice", location);
        return new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int start, int length) {
                writtenBytes += length;
                super.write(bytes, start, length);
            }

            @Override
            public void close() {
                files.put(location, toByteArray());
            }
        };
    }

    @Override
    public InputStream open(String location, long offset) throws IOException {
        byte[] bytes = files.get(location);
        if (bytes == null) {
            throw new FileNotFoundException(location);
        }
        int start = (int) Math.min(offset, bytes.length);
        return new ByteArrayInputStream(bytes, start, bytes.length - start);
    }

    @Override
    public void delete(String location) {
        files.remove(location);
    }
}
