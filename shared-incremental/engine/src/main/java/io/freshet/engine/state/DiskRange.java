package io.freshet.engine.state;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks the spilled keys that have one prefix, in chunks that start small and grow. A walk that stops early has read
 * little, and no native iterator outlives a call.
 */
final class DiskRange {
    private static final int FIRST_CHUNK = 2;
    private static final int MAX_CHUNK = 1024;
    private static final int MAX_CHUNK_BYTES = 256 << 10;

    private final SpillStore store;
    private final byte[] prefix;
    private final byte @Nullable [] from;
    private final boolean descending;
    private final List<byte[]> keys = new ArrayList<>();
    private final List<byte[]> values = new ArrayList<>();
    private int chunkRows = FIRST_CHUNK;
    private long chunkBytes;
    private int position = -1;
    private boolean chunkIsFirst = true;
    private boolean chunkIsLast;
    private byte @Nullable [] resumeAt;

    DiskRange(SpillStore store, byte[] prefix, byte @Nullable [] from, boolean descending) {
        this.store = store;
        this.prefix = prefix;
        this.from = from;
        this.descending = descending;
    }

    boolean next() {
        if (position + 1 == keys.size() && !chunkIsLast) {
            readChunk();
        }
        if (position + 1 == keys.size()) {
            return false;
        }
        position++;
        return true;
    }

    private void readChunk() {
        chunkIsFirst = resumeAt == null;
        chunkIsLast = true;
        chunkBytes = 0;
        position = -1;
        keys.clear();
        values.clear();
        store.walk(prefix, chunkIsFirst ? from : resumeAt, descending, (key, value) -> {
            if (keys.size() == chunkRows || chunkBytes > MAX_CHUNK_BYTES) {
                resumeAt = key;
                chunkIsLast = false;
                return false;
            }
            keys.add(key);
            values.add(value);
            chunkBytes += key.length + value.length;
            return true;
        });
        chunkRows = Math.min(MAX_CHUNK, 4 * chunkRows);
    }

    void rewind() {
        position = -1;
        if (!chunkIsFirst) {
            resumeAt = null;
            chunkIsLast = false;
            keys.clear();
        }
    }

    int prefixLength() {
        return prefix.length;
    }

    byte[] key() {
        return keys.get(position);
    }

    byte[] value() {
        return values.get(position);
    }
}
