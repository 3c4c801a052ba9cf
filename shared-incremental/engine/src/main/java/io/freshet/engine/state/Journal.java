package io.freshet.engine.state;

import com.google.common.primitives.Ints;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.memory.Scratch;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The changes since the last checkpoint that no resident shard remembers: those made to spilled shards, and those of
 * shards that have since been copied. They precede the resident changes. All but the last block are in a local file.
 */
final class Journal implements AutoCloseable {
    private static final long TOLERATED_BYTES = 1 << 20;

    private final Scratch scratch;
    private RecordBlock block = new RecordBlock();
    private @Nullable FileChannel file;
    private long fileBytes;
    private int fileBlocks;
    private int accountedBytes;
    private boolean recording;
    private boolean abandoned;

    Journal(Scratch scratch) {
        this.scratch = scratch;
    }

    boolean isRecording() {
        return recording;
    }

    /** Whether changes have been dropped, so that only a base file can make the state durable. */
    boolean isAbandoned() {
        return abandoned;
    }

    long bytes() {
        return fileBytes + block.length();
    }

    /** Forgets what was recorded, and records from now on. */
    void restart() {
        close();
        recording = true;
        abandoned = false;
    }

    /** Stops recording once a base file would be far smaller, which bounds the journal however long it is left. */
    void abandonIfLargerThan(LongSupplier liveBytes) {
        if (bytes() > TOLERATED_BYTES && bytes() > 2 * liveBytes.getAsLong()) {
            close();
            abandoned = true;
        }
    }

    void add(int table, Entry change) {
        block.add(table, change);
        if (block.isFull()) {
            writeBlock();
        }
        account();
    }

    private void writeBlock() {
        try {
            if (file == null) {
                file = FileChannel.open(
                        Files.createTempFile(Files.createDirectories(scratch.directory()), "journal-", null),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
            }
            OutputStream output = Channels.newOutputStream(file.position(fileBytes));
            output.write(Ints.toByteArray(block.length()));
            output.write(block.bytes(), 0, block.length());
        } catch (IOException e) {
            throw scratchFailure(scratch.directory(), e);
        }
        fileBytes += Integer.BYTES + block.length();
        fileBlocks++;
        block.clear();
    }

    void replay(RecordBlock.Sink sink) {
        if (file != null) {
            try {
                DataInputStream input = new DataInputStream(Channels.newInputStream(file.position(0)));
                for (int i = 0; i < fileBlocks; i++) {
                    byte[] bytes = new byte[input.readInt()];
                    input.readFully(bytes);
                    RecordBlock.read(bytes, bytes.length, sink);
                }
            } catch (IOException e) {
                throw scratchFailure(scratch.directory(), e);
            }
        }
        RecordBlock.read(block.bytes(), block.length(), sink);
    }

    private void account() {
        int bytes = block.bytes().length;
        if (bytes != accountedBytes) {
            scratch.budget().add((long) bytes - accountedBytes);
            accountedBytes = bytes;
        }
    }

    @Override
    public void close() {
        recording = false;
        block = new RecordBlock();
        account();
        fileBytes = 0;
        fileBlocks = 0;
        FileChannel open = file;
        file = null;
        if (open != null) {
            try {
                open.close();
            } catch (IOException e) {
                throw scratchFailure(scratch.directory(), e);
            }
        }
    }

    static FreshetException scratchFailure(Path directory, Exception cause) {
        return new FreshetException(
                ErrorCode.UNAVAILABLE,
                "cannot keep state on local disk in %s: %s. Make room there, or raise the setting \"memory\""
                        .formatted(directory, FreshetException.describe(cause)),
                cause);
    }
}
