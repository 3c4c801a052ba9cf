package io.freshet.iceberg.write;

import io.freshet.engine.data.Delta;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.read.StagedFile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Writes rows to one data file after another: it starts a new one at a size, and whenever the placement changes. */
public final class RollingWriter implements AutoCloseable {
    private static final long MAX_FILE_ROWS = 1L << 30;

    private final WriteTarget target;
    private final Schema schema;
    private final long fileBytes;
    private final IntFunction<String> names;
    private final List<StagedFile> finished = new ArrayList<>();
    private @Nullable OpenFile open;

    /** Where a batch went: to consecutive positions of one file. */
    public record Written(String location, int firstPosition) {}

    private record OpenFile(Placement placement, String location, DataFileWriter writer) {}

    /** The files are numbered from 0, and {@code names} gives each a name, with its extension. */
    public RollingWriter(WriteTarget target, Schema schema, long fileBytes, IntFunction<String> names) {
        this.target = target;
        this.schema = schema;
        this.fileBytes = fileBytes;
        this.names = names;
    }

    /** Writes each row once, whatever its weight. */
    public Written write(Placement placement, Delta rows) {
        if (open != null && !open.placement().equals(placement)) {
            finishFile();
        }
        if (open == null) {
            String location = target.newDataLocation(placement, names.apply(finished.size()));
            open = new OpenFile(placement, location, new DataFileWriter(target, schema, placement, location));
        }
        DataFileWriter file = open.writer();
        Written written = new Written(open.location(), Math.toIntExact(file.rows()));
        file.write(rows.columns(), rows.size());
        if (file.bytes() >= fileBytes || file.rows() >= MAX_FILE_ROWS) {
            finishFile();
        }
        return written;
    }

    /** Ends the open file, if there is one. */
    public void finishFile() {
        if (open != null) {
            finished.add(open.writer().finish());
            open = null;
        }
    }

    /** The files finished so far. */
    public List<StagedFile> files() {
        return List.copyOf(finished);
    }

    /** Removes an unfinished file. The finished ones stay. */
    @Override
    public void close() {
        if (open != null) {
            open.writer().abort();
            open = null;
        }
    }
}
