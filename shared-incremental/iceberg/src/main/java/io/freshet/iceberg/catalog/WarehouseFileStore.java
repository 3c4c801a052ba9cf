package io.freshet.iceberg.catalog;

import io.freshet.engine.io.FileStore;
import java.io.BufferedInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SeekableInputStream;

/** The engine's files, kept through a catalog's file access. */
public record WarehouseFileStore(FileIO io) implements FileStore {
    @Override
    public OutputStream create(String location) {
        return io.newOutputFile(location).createOrOverwrite();
    }

    @Override
    public InputStream open(String location, long offset) throws IOException {
        try {
            SeekableInputStream input = io.newInputFile(location).newStream();
            input.seek(offset);
            // S3 is not asked until the first read, and only then says that a file is missing.
            InputStream buffered = new BufferedInputStream(input);
            try {
                buffered.mark(1);
                buffered.read();
                buffered.reset();
                return buffered;
            } catch (IOException | RuntimeException e) {
                input.close();
                throw e;
            }
        } catch (NotFoundException e) {
            IOException missing = new FileNotFoundException(e.getMessage());
            missing.initCause(e);
            throw missing;
        }
    }

    @Override
    public void delete(String location) {
        io.deleteFile(location);
    }
}
