package io.freshet.trino;

import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** Trino's file access, with the listing by which Freshet finds the files that a killed process left. */
record ListingFileIo(FileIO delegate, TrinoFileSystem files) implements SupportsPrefixOperations {
    @Override
    public InputFile newInputFile(String path) {
        return delegate.newInputFile(path);
    }

    @Override
    public InputFile newInputFile(String path, long length) {
        return delegate.newInputFile(path, length);
    }

    @Override
    public OutputFile newOutputFile(String path) {
        return delegate.newOutputFile(path);
    }

    @Override
    public void deleteFile(String path) {
        delegate.deleteFile(path);
    }

    @Override
    public Map<String, String> properties() {
        return delegate.properties();
    }

    @Override
    public List<FileInfo> listPrefix(String folder) {
        try {
            List<FileInfo> found = new ArrayList<>();
            for (FileIterator entries = files.listFiles(Location.of(folder)); entries.hasNext(); ) {
                FileEntry entry = entries.next();
                found.add(new FileInfo(
                        entry.location().toString(),
                        entry.length(),
                        entry.lastModified().toEpochMilli()));
            }
            return found;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void deletePrefix(String folder) {
        try {
            files.deleteDirectory(Location.of(folder));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
