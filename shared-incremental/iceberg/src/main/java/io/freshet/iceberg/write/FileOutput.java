package io.freshet.iceberg.write;

import com.google.common.io.CountingOutputStream;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.iceberg.io.FileIO;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A location in a table's {@link FileIO}, as parquet-java writes to it. */
final class FileOutput implements OutputFile {
    private static final Logger LOG = LoggerFactory.getLogger(FileOutput.class);
    private static final int BUFFER_BYTES = 32 << 10;

    private final FileIO io;
    private final String location;
    private @Nullable CountingOutputStream stream;

    FileOutput(FileIO io, String location) {
        this.io = io;
        this.location = location;
    }

    @Override
    public PositionOutputStream create(long blockSizeHint) {
        return open(io.newOutputFile(location).create());
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSizeHint) {
        return open(io.newOutputFile(location).createOrOverwrite());
    }

    @Override
    public boolean supportsBlockSize() {
        return false;
    }

    @Override
    public long defaultBlockSize() {
        return 0;
    }

    @Override
    public String getPath() {
        return location;
    }

    long length() {
        return stream == null ? 0 : stream.getCount();
    }

    static FreshetException failure(String location, IOException cause) {
        return new FreshetException(
                ErrorCode.UNAVAILABLE, "cannot write %s: %s".formatted(location, cause.getMessage()), cause);
    }

    /** Closes and deletes the file, if it was begun. */
    void discard() {
        if (stream == null) {
            return;
        }
        try {
            stream.close();
        } catch (IOException | RuntimeException e) {
            LOG.debug("Cannot close the abandoned file {}", location, e);
        }
        stream = null;
        try {
            io.deleteFile(location);
        } catch (RuntimeException e) {
            LOG.warn("Cannot delete the abandoned file {}", location, e);
        }
    }

    private PositionOutputStream open(OutputStream file) {
        CountingOutputStream counting = new CountingOutputStream(new BufferedOutputStream(file, BUFFER_BYTES));
        stream = counting;
        return new DelegatingPositionOutputStream(counting) {
            @Override
            public long getPos() {
                return counting.getCount();
            }
        };
    }
}
