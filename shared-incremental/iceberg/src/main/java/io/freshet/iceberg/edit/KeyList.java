package io.freshet.iceberg.edit;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.row.DeltaCodec;
import io.freshet.engine.type.Type;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * A short-lived file that lists the key of each row that one writer took, and the place where it put the row. An entry's
 * weight is the number of its row.
 *
 * @param batches how many batches the file holds
 */
public record KeyList(String location, List<Type> keyTypes, long rows, int batches) implements Serializable {
    /** The place of a row that only deletes its key. */
    static final long DELETED = -1;

    static long place(int file, long position) {
        return ((long) file << Integer.SIZE) | position;
    }

    static int fileOf(long place) {
        return (int) (place >>> Integer.SIZE);
    }

    static int positionOf(long place) {
        return (int) place;
    }

    private static DeltaCodec codec(List<Type> keyTypes) {
        return new DeltaCodec(
                Stream.concat(keyTypes.stream(), Stream.of(Type.BIGINT)).toList());
    }

    /** Hands over each batch's key columns, and the places of its rows. */
    void read(FileIO io, BiConsumer<Delta, LongColumn> action) {
        DeltaCodec codec = codec(keyTypes);
        try (DataInputStream input = new DataInputStream(
                new BufferedInputStream(io.newInputFile(location).newStream()))) {
            for (int batch = 0; batch < batches; batch++) {
                byte[] bytes = new byte[input.readInt()];
                input.readFully(bytes);
                Delta entries = codec.decode(bytes);
                action.accept(entries.withColumns(entries.columns().subList(0, keyTypes.size())), (LongColumn)
                        entries.column(keyTypes.size()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + location, e);
        }
    }

    /** Writes a list, whose file appears with its first row. */
    static final class Writer {
        private final FileIO io;
        private final String location;
        private final List<Type> keyTypes;
        private @Nullable DataOutputStream output;
        private long rows;
        private int batches;

        Writer(FileIO io, String location, List<Type> keyTypes) {
            this.io = io;
            this.location = location;
            this.keyTypes = List.copyOf(keyTypes);
        }

        void write(Delta keys, long[] places) {
            List<Column> columns = new ArrayList<>(keys.columns());
            columns.add(new LongColumn(places.length, null, places));
            byte[] bytes = codec(keyTypes).encode(keys.withColumns(columns));
            try {
                if (output == null) {
                    output = new DataOutputStream(
                            new BufferedOutputStream(io.newOutputFile(location).createOrOverwrite()));
                }
                output.writeInt(bytes.length);
                output.write(bytes);
            } catch (IOException e) {
                throw new UncheckedIOException("cannot write " + location, e);
            }
            rows += places.length;
            batches++;
        }

        @Nullable
        KeyList finish() {
            if (output == null) {
                return null;
            }
            try {
                output.close();
            } catch (IOException e) {
                throw new UncheckedIOException("cannot write " + location, e);
            }
            return new KeyList(location, keyTypes, rows, batches);
        }
    }
}
