package io.freshet.engine.state;

import com.google.common.primitives.Ints;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.memory.ScratchFile;
import java.util.function.LongSupplier;

/**
 * The changes since the last checkpoint that no resident shard remembers: those made to spilled shards, and those of
 * shards that have since been copied. They precede the resident changes. All but the last block are in a local file.
 */
final class Journal implements AutoCloseable {
    private static final long TOLERATED_BYTES = 1 << 20;

    private final Scratch scratch;
    private RecordBlock block = new RecordBlock();
    private final ScratchFile file;
    private long fileBytes;

    private int accountedBytes;
    private boolean recording;
    private boolean abandoned;

    Journal(Scratch scratch) {
        this.scratch = scratch;
        file = new ScratchFile(scratch.directory());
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
        file.write(fileBytes, Ints.toByteArray(block.length()), Integer.BYTES);
        file.write(fileBytes + Integer.BYTES, block.bytes(), block.length());
        fileBytes += Integer.BYTES + block.length();
        block.clear();
    }

    void replay(RecordBlock.Sink sink) {
        byte[] length = new byte[Integer.BYTES];
        for (long position = 0; position < fileBytes; ) {
            file.read(position, length);
            byte[] bytes = new byte[Ints.fromByteArray(length)];
            file.read(position + Integer.BYTES, bytes);
            RecordBlock.read(bytes, bytes.length, sink);
            position += Integer.BYTES + bytes.length;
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
        file.close();
    }
}
