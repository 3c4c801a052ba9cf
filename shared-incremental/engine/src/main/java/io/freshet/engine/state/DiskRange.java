package io.freshet.engine.state;

import com.google.common.primitives.Bytes;
import io.freshet.engine.data.BytesColumn;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Walks the spilled keys that have one prefix, in chunks that start small and grow. A walk that stops early has read
 * little. A chunk is a copy, so its bytes stay as they are whatever becomes of the pages.
 */
final class DiskRange {
    private static final int FIRST_CHUNK = 2;
    private static final int MAX_CHUNK = 1024;
    private static final int MAX_CHUNK_BYTES = 64 << 10;
    private static final BytesColumn NO_CHUNK = new BytesColumn.Builder(0).build();

    /** What follows the prefix in the current key. */
    final Span suffix = new Span();

    final Span value = new Span();

    private final PagedTree tree;
    private final byte[] prefix;
    private final byte[] start;
    private final boolean descending;

    /** Suffixes and values in turn. */
    private BytesColumn chunk = NO_CHUNK;

    private int chunkRows = FIRST_CHUNK;
    private int position;
    private boolean chunkIsFirst = true;
    private boolean chunkIsLast;
    private byte @Nullable [] resumeAt;

    /** A walk from a suffix on; or, with none, from the end that it leaves from. */
    DiskRange(PagedTree tree, byte[] prefix, byte @Nullable [] from, boolean descending) {
        this.tree = tree;
        this.prefix = prefix;
        this.descending = descending;
        start = from != null ? Bytes.concat(prefix, from) : descending ? successor(prefix) : prefix;
    }

    /** The least key above all that have this prefix. There is one, since the last byte of a length is below 128. */
    private static byte[] successor(byte[] prefix) {
        int last = prefix.length - 1;
        while (prefix[last] == (byte) 0xFF) {
            last--;
        }
        byte[] successor = Arrays.copyOf(prefix, last + 1);
        successor[last]++;
        return successor;
    }

    boolean next() {
        if (position == chunk.size() && !chunkIsLast) {
            readChunk();
        }
        if (position == chunk.size()) {
            return false;
        }
        suffix.set(chunk, position++);
        value.set(chunk, position++);
        return true;
    }

    private void readChunk() {
        Span from = new Span();
        from.set(resumeAt == null ? start : resumeAt);
        chunkIsFirst = resumeAt == null;
        chunkIsLast = true;
        BytesColumn.Builder pairs = new BytesColumn.Builder(2 * FIRST_CHUNK, 64);
        tree.walk(from, descending, (key, stored) -> {
            if (!key.startsWith(prefix)) {
                // Only the prefix's successor comes before the range.
                return descending && key.compareTo(prefix, 0, prefix.length) > 0;
            }
            if (pairs.size() == 2 * chunkRows || pairs.position() > MAX_CHUNK_BYTES) {
                resumeAt = key.toArray();
                chunkIsLast = false;
                return false;
            }
            pairs.append(key.bytes, key.start + prefix.length, key.length - prefix.length);
            stored.appendTo(pairs);
            return true;
        });
        chunk = pairs.build();
        position = 0;
        chunkRows = Math.min(MAX_CHUNK, 4 * chunkRows);
    }

    void rewind() {
        position = 0;
        if (!chunkIsFirst) {
            resumeAt = null;
            chunkIsLast = false;
            chunk = NO_CHUNK;
        }
    }
}
