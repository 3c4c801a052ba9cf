package io.freshet.engine.state;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.io.FileStore;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the listed key groups of one state file. No record is handed on before its block's checksum has held. */
final class StateFileReader implements AutoCloseable {
    /** A gap that is cheaper to read through than to open the file again for. */
    private static final long SKIP_BYTES = 256 << 10;

    private final FileStore store;
    private final StateFile file;
    private InputStream input = InputStream.nullInputStream();
    private long position = Long.MAX_VALUE;

    private StateFileReader(FileStore store, StateFile file) {
        this.store = store;
        this.file = file;
    }

    /**
     * Hands every change to the consumer for its table, in order within each group.
     *
     * @return the bytes of the blocks in the listed groups
     */
    static long read(
            FileStore store, StateFile file, Function<TableSpec, Consumer<Entry>> tables, Runnable afterBlock) {
        try (StateFileReader reader = new StateFileReader(store, file)) {
            return reader.readBlocks(tables, afterBlock);
        } catch (FileNotFoundException | NoSuchFileException e) {
            throw corrupt(file, "is missing", e);
        } catch (EOFException e) {
            throw corrupt(file, "is damaged: it is shorter than the " + file.length() + " bytes that were written", e);
        } catch (IOException e) {
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE,
                    "cannot read state file %s: %s".formatted(file.location(), FreshetException.describe(e)),
                    e);
        }
    }

    private long readBlocks(Function<TableSpec, Consumer<Entry>> tables, Runnable afterBlock) throws IOException {
        DataInput index = readIndex();
        List<Consumer<Entry>> consumers = new ArrayList<>();
        for (int remaining = index.readInt(); remaining > 0; remaining--) {
            consumers.add(tables.apply(TableSpec.readFrom(index)));
        }
        long offset = 0;
        long bytesRead = 0;
        for (int remaining = index.readInt(); remaining > 0; remaining--) {
            int group = index.readUnsignedByte();
            int length = index.readInt();
            int checksum = index.readInt();
            if (group >= file.firstGroup() && group < file.endGroup()) {
                byte[] block = readAt(offset, length);
                if (StateFileWriter.checksum(block, length) != checksum) {
                    throw corrupt(file, "is damaged: the block at byte " + offset + " fails its checksum", null);
                }
                RecordBlock.read(
                        block, length, (table, change) -> consumers.get(table).accept(change));
                afterBlock.run();
                bytesRead += length;
            }
            offset += length;
        }
        return bytesRead;
    }

    private DataInput readIndex() throws IOException {
        byte[] bytes = readAt(file.indexOffset(), Math.toIntExact(file.length() - file.indexOffset()));
        int checked = bytes.length - Integer.BYTES;
        DataInput index = new DataInputStream(new ByteArrayInputStream(bytes));
        if (index.readInt() != StateFileWriter.MAGIC
                || StateFileWriter.checksum(bytes, checked)
                        != ByteBuffer.wrap(bytes).getInt(checked)) {
            throw corrupt(file, "is damaged: its index fails its checksum", null);
        }
        int version = index.readInt();
        if (version != StateFileWriter.VERSION) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "state file %s has format version %d, and this Freshet reads version %d. Run the Freshet that wrote it, or a later one"
                            .formatted(file.location(), version, StateFileWriter.VERSION));
        }
        return index;
    }

    private byte[] readAt(long offset, int length) throws IOException {
        if (offset < position || offset - position > SKIP_BYTES) {
            close();
            input = store.open(file.location(), offset);
        } else {
            input.skipNBytes(offset - position);
        }
        byte[] bytes = new byte[length];
        if (input.readNBytes(bytes, 0, length) < length) {
            throw new EOFException();
        }
        position = offset + length;
        return bytes;
    }

    @Override
    public void close() throws IOException {
        InputStream open = input;
        input = InputStream.nullInputStream();
        open.close();
    }

    private static FreshetException corrupt(StateFile file, String problem, @Nullable Throwable cause) {
        return new FreshetException(
                ErrorCode.CORRUPT,
                "state file %s %s. Restore it from a backup, or drop and recreate the view or sink that it belongs to"
                        .formatted(file.location(), problem),
                cause);
    }
}
