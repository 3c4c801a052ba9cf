package io.freshet.runtime.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Json;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.io.FileStore;
import io.freshet.engine.row.DeltaCodec;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the frames of change files, one file after another. Columns are found by name; one that a file lacks is NULL. */
final class ChangeFileReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeFileReader.class);

    private final FileStore store;
    private final Schema wanted;
    private final Iterator<ChangeFile> files;
    private @Nullable Open open;

    private record Open(ChangeFile file, DataInputStream input, Schema schema, DeltaCodec codec) {}

    ChangeFileReader(FileStore store, Schema wanted, List<ChangeFile> files) {
        this.store = store;
        this.wanted = wanted;
        this.files = files.iterator();
    }

    /** The next frame, or null at the end. */
    @Nullable
    Frame next() {
        while (open != null || files.hasNext()) {
            ChangeFile file = open == null ? files.next() : open.file();
            try {
                Frame frame = read(open == null ? open(file) : open);
                if (frame != null) {
                    return frame;
                }
                close();
            } catch (ZstdIOException | EOFException e) {
                throw new FreshetException(
                        ErrorCode.CORRUPT, file.location() + " is damaged: " + FreshetException.describe(e), e);
            } catch (IOException | UncheckedIOException e) {
                throw new FreshetException(
                        ErrorCode.UNAVAILABLE,
                        "Cannot read " + file.location() + ": " + FreshetException.describe(e),
                        e);
            }
        }
        return null;
    }

    private Open open(ChangeFile file) throws IOException {
        DataInputStream input = new DataInputStream(new ZstdInputStreamNoFinalizer(store.open(file.location(), 0)));
        try {
            int version = input.readUnsignedByte();
            if (version != ChangeFileWriter.VERSION) {
                throw new FreshetException(
                        ErrorCode.NOT_SUPPORTED,
                        "%s has format version %d, but this release reads version %d"
                                .formatted(file.location(), version, ChangeFileWriter.VERSION));
            }
            Schema schema = Json.read(new String(readBlock(input), UTF_8), Schema.class);
            open = new Open(file, input, schema, new DeltaCodec(schema.types()));
            return open;
        } catch (IOException | RuntimeException e) {
            input.close();
            throw e;
        }
    }

    private @Nullable Frame read(Open file) throws IOException {
        int kind = file.input().readUnsignedByte();
        if (kind == ChangeFileWriter.END) {
            // The checksum comes last, and is checked only if the stream is read to its end.
            file.input().transferTo(OutputStream.nullOutputStream());
            return null;
        }
        Delta rows = file.codec().decode(readBlock(file.input()));
        return new Frame(
                kind == ChangeFileWriter.UPDATES, file.schema().equals(wanted) ? rows : fitted(rows, file.schema()));
    }

    private static byte[] readBlock(DataInputStream input) throws IOException {
        int length = input.readInt();
        byte[] bytes = input.readNBytes(Math.max(0, length));
        if (bytes.length != length) {
            throw new EOFException("it ends within a frame");
        }
        return bytes;
    }

    private Delta fitted(Delta rows, Schema stored) {
        return rows.withColumns(wanted.fields().stream()
                .map(field -> stored.fields().contains(field)
                        ? rows.column(stored.fields().indexOf(field))
                        : nulls(field.type(), rows.size()))
                .toList());
    }

    private static Column nulls(Type type, int size) {
        ColumnBuilder builder = ColumnBuilder.of(type, size);
        for (int row = 0; row < size; row++) {
            builder.appendNull();
        }
        return builder.build();
    }

    @Override
    public void close() {
        Open finished = open;
        open = null;
        if (finished != null) {
            try {
                finished.input().close();
            } catch (IOException e) {
                LOG.debug("Cannot close {}", finished.file().location(), e);
            }
        }
    }
}
