package io.freshet.iceberg.edit;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.data.Delta;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.read.StagedFile;
import io.freshet.iceberg.write.Arrangement;
import io.freshet.iceberg.write.Placement;
import io.freshet.iceberg.write.RollingWriter;
import io.freshet.iceberg.write.WriteTarget;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * One task's share of an {@link Upsert}: it writes the rows to data files as they come and, if there is a key, lists
 * the key and place of each in a file of its own.
 */
public final class UpsertWriter {
    private static final long FILE_BYTES = 128L << 20;

    private final FileIO io;
    private final List<Integer> key;
    private final RollingWriter files;
    private final Arrangement arranged;
    private final KeyList.@Nullable Writer keys;
    private final Map<String, Integer> fileNumbers = new HashMap<>();
    private long rowsTaken;

    /**
     * What a writer has written.
     *
     * @param keys absent if there is no key, or no row
     */
    public record Written(List<StagedFile> files, @Nullable KeyList keys) implements Serializable {}

    /** With an empty key, rows are only appended. */
    public UpsertWriter(WriteTarget target, Schema schema, List<Integer> key) {
        String id = UUID.randomUUID().toString();
        io = target.io();
        this.key = key;
        files = new RollingWriter(target, schema, FILE_BYTES, number -> id + "-" + number + ".parquet");
        arranged = Arrangement.of(target, schema, Arrangement.Room.temporary(), this::place);
        keys = key.isEmpty()
                ? null
                : new KeyList.Writer(
                        io,
                        target.newDataLocation(id + ".keys"),
                        schema.select(key).types());
    }

    /** Takes rows in order. One of positive weight replaces the row of its key, and any other deletes it. */
    public void write(Delta rows) {
        // The table's layout may reorder rows, so each carries its number as its weight.
        Delta numbered = new Delta(
                rows.size(),
                rows.columns(),
                LongStream.rangeClosed(rowsTaken + 1, rowsTaken + rows.size()).toArray());
        rowsTaken += rows.size();
        int[] deletes = IntStream.range(0, rows.size())
                .filter(row -> rows.weight(row) <= 0)
                .toArray();
        if (deletes.length == 0) {
            arranged.add(numbered);
            return;
        }
        long[] places = new long[deletes.length];
        Arrays.fill(places, KeyList.DELETED);
        requireNonNull(keys, "A delete needs a key")
                .write(numbered.withColumns(rows.columns(key)).take(deletes, deletes.length), places);
        int[] kept = IntStream.range(0, rows.size())
                .filter(row -> rows.weight(row) > 0)
                .toArray();
        arranged.add(numbered.take(kept, kept.length));
    }

    private void place(Placement placement, Delta rows) {
        RollingWriter.Written written = files.write(placement, rows);
        if (keys != null) {
            int file = fileNumbers.computeIfAbsent(written.location(), unused -> fileNumbers.size());
            long first = KeyList.place(file, written.firstPosition());
            keys.write(
                    rows.withColumns(rows.columns(key)),
                    LongStream.range(first, first + rows.size()).toArray());
        }
    }

    public Written finish() {
        try (arranged) {
            arranged.drain();
        }
        files.finishFile();
        return written();
    }

    private Written written() {
        return new Written(files.files(), keys == null ? null : keys.finish());
    }

    /** Removes what has been written. */
    public void abort() {
        arranged.close();
        files.close();
        Upsert.discard(io, written());
    }
}
