package io.freshet.engine.capture;

import io.freshet.engine.Json;
import io.freshet.engine.data.Delta;
import io.freshet.engine.source.KeyedChanges;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/**
 * Changes of one table, as a database's text. A block is its {@link Header} as JSON, and then for each change a byte for
 * the operation and a value for each of that table's columns. The JSON and the values each follow their length.
 */
public final class ChangeBlock {
    /** In place of a length. */
    public static final int NULL = -1;

    /** In place of a length: the column keeps its value. */
    public static final int UNCHANGED = -2;

    /** An operation whose one value is the reason why the table can be followed no further. */
    public static final int BROKEN = -1;

    private ChangeBlock() {}

    /**
     * The upstream table as it was.
     *
     * @param lost columns that it has had, as opposed to those that it has yet to gain
     */
    public record Header(UpstreamTable table, List<String> lost) {}

    /** Builds one block after another. */
    public static final class Builder {
        private static final int FULL_BYTES = 1 << 20;

        private final int headerBytes;
        private ByteBuffer buffer = ByteBuffer.allocate(4096);
        private int changes;

        public Builder(Header shape) {
            byte[] header = Json.write(shape).getBytes(StandardCharsets.UTF_8);
            value(header, 0, header.length);
            headerBytes = buffer.position();
        }

        /** Starts a change, which is {@link KeyedChanges#UPSERT} or {@link KeyedChanges#DELETE}. */
        public void change(int operation) {
            reserve(1).put((byte) operation);
            changes++;
        }

        public void value(byte[] bytes, int start, int length) {
            int count = Math.max(length, 0);
            reserve(Integer.BYTES + count).putInt(length).put(bytes, start, count);
        }

        private ByteBuffer reserve(int bytes) {
            if (buffer.remaining() < bytes) {
                buffer = ByteBuffer.allocate(Math.addExact(Math.max(bytes, buffer.capacity()), buffer.capacity()))
                        .put(buffer.flip());
            }
            return buffer;
        }

        public int changes() {
            return changes;
        }

        public boolean isFull() {
            return changes >= Delta.BATCH_ROWS || buffer.position() >= FULL_BYTES;
        }

        /** The block so far, after which the next one starts. */
        public byte[] take() {
            byte[] block = Arrays.copyOf(buffer.array(), buffer.position());
            buffer.position(headerBytes);
            changes = 0;
            return block;
        }
    }
}
