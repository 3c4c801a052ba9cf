package io.freshet.engine.state;

import java.util.function.Consumer;

/**
 * A shard in a {@link PagedTree}. Each stored key is a key's length, that key and a suffix, so all that one key has lies
 * together, and usually in one page.
 */
abstract class DiskShard extends Shard {
    private static final int KEPT_BUFFER_BYTES = 256;

    final PagedTree tree;

    private final byte[] buffer = new byte[KEPT_BUFFER_BYTES];
    private final Span stored = new Span();

    DiskShard(NodeCache cache) {
        tree = new PagedTree(cache);
    }

    /** Fills in the rest of an entry from a stored pair, and says whether the pair is an entry at all. */
    abstract boolean read(Span suffix, Span storedValue, Entry entry);

    /** A stored key that ends in room for a suffix. The next call reuses it. */
    final Span storedKey(Span key, int suffixLength) {
        int length = Varints.length(key.length) + key.length + suffixLength;
        stored.set(length <= buffer.length ? buffer : new byte[length], 0, length);
        key.copyTo(stored.bytes, Varints.write(key.length, stored.bytes, 0));
        return stored;
    }

    final Span storedKey(Span key, int room, Span suffix) {
        suffix.copyTo(storedKey(key, room + suffix.length).bytes, stored.length - suffix.length);
        return stored;
    }

    @Override
    final void scan(Consumer<Entry> sink) {
        Entry entry = new Entry();
        Span suffix = new Span();
        tree.walk(null, false, (key, value) -> {
            int length = (int) Varints.read(key.bytes, key.start);
            int suffixOffset = Varints.length(length) + length;
            entry.setKey(key.bytes, key.start + suffixOffset - length, length);
            suffix.set(key.bytes, key.start + suffixOffset, key.length - suffixOffset);
            if (read(suffix, value, entry)) {
                sink.accept(entry);
            }
            return true;
        });
    }

    @Override
    final long memoryBytes() {
        return 0;
    }

    @Override
    final void release() {
        tree.drop();
    }
}
