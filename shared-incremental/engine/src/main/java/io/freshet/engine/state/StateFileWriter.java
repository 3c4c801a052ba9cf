package io.freshet.engine.state;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.io.FileStore;
import io.freshet.engine.row.KeyGroups;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Writes one state file: blocks of records, each of one key group, and then an index. The index is a magic number, the
 * version, the tables, each block's group, length and checksum, and its own checksum. With no record there is no file.
 */
final class StateFileWriter implements RecordBlock.Sink {
    static final int MAGIC = 0x46525354;
    static final int VERSION = 1;

    private final FileStore store;
    private final String location;
    private final long mostWaitingBytes;
    private final @Nullable RecordBlock[] blocks = new RecordBlock[KeyGroups.COUNT];
    private final ByteArrayDataOutput blockIndex = ByteStreams.newDataOutput();
    private @Nullable OutputStream output;
    private int blockCount;
    private long blockBytes;
    private long waitingBytes;

    /** A writer whose unfinished blocks hold about this many bytes at most. */
    StateFileWriter(FileStore store, String location, long mostWaitingBytes) {
        this.mostWaitingBytes = mostWaitingBytes;
        this.store = store;
        this.location = location;
    }

    static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }

    @Override
    public void add(int table, Entry change) {
        int group = KeyGroups.groupOf(change.hash);
        RecordBlock block = blocks[group];
        if (block == null) {
            block = new RecordBlock();
            blocks[group] = block;
        }
        block.add(table, change);
        waitingBytes += change.recordBytes();
        if (waitingBytes > mostWaitingBytes) {
            flush();
        } else if (block.isFull()) {
            write(group, block);
        }
    }

    /** Writes the blocks that are not full, which keeps neighbouring groups together in the file. */
    void flush() {
        waitingBytes = 0;
        for (int group = 0; group < blocks.length; group++) {
            RecordBlock block = blocks[group];
            if (block != null && block.length() > 0) {
                write(group, block);
            }
            blocks[group] = null;
        }
    }

    private void write(int group, RecordBlock block) {
        try {
            if (output == null) {
                output = new BufferedOutputStream(store.create(location));
            }
            output.write(block.bytes(), 0, block.length());
        } catch (IOException e) {
            throw failure(e);
        }
        blockIndex.writeByte(group);
        blockIndex.writeInt(block.length());
        blockIndex.writeInt(checksum(block.bytes(), block.length()));
        blockCount++;
        blockBytes += block.length();
        block.clear();
    }

    /** Makes the file durable, if there is one. The tables are in the order of their numbers. */
    Optional<StateFile> finish(List<TableSpec> tables, KeyGroups groups) {
        flush();
        if (output == null) {
            return Optional.empty();
        }
        try (OutputStream finishing = output) {
            output = null;
            ByteArrayOutputStream buffer = new ByteArrayOutputStream();
            DataOutputStream index = new DataOutputStream(buffer);
            index.writeInt(MAGIC);
            index.writeInt(VERSION);
            index.writeInt(tables.size());
            for (TableSpec table : tables) {
                table.writeTo(index);
            }
            index.writeInt(blockCount);
            index.write(blockIndex.toByteArray());
            index.writeInt(checksum(buffer.toByteArray(), buffer.size()));
            buffer.writeTo(finishing);
            return Optional.of(
                    new StateFile(location, blockBytes + buffer.size(), blockBytes, groups.first(), groups.end()));
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Removes a file that was not finished. If that fails, it is left like the files of a process that died. */
    @SuppressWarnings("EmptyCatch")
    void discard() {
        if (output != null) {
            try {
                output.close();
                store.delete(location);
            } catch (IOException | RuntimeException e) {
                // No list names it, and the failure that led here matters more.
            }
        }
    }

    private FreshetException failure(IOException cause) {
        return new FreshetException(
                ErrorCode.UNAVAILABLE,
                "cannot write state file %s: %s".formatted(location, FreshetException.describe(cause)),
                cause);
    }
}
