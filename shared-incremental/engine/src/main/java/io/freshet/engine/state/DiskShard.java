package io.freshet.engine.state;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;

/** A shard in the {@link SpillStore}. Each of its keys there is the shard's id, a key's length, that key and a suffix. */
abstract class DiskShard extends Shard {
    private static final int KEY_LENGTH = Long.BYTES;
    private static final int KEY = KEY_LENGTH + Integer.BYTES;

    final SpillStore store;
    private final byte[] id;

    DiskShard(Path scratch) {
        store = SpillStore.acquire(scratch);
        id = store.newPrefix();
    }

    /** Fills in the rest of an entry from a stored pair, and says whether the pair is an entry at all. */
    abstract boolean read(byte[] storedKey, int suffixStart, byte[] storedValue, Entry entry);

    /** A stored key that ends in room for a suffix. */
    final byte[] storedKey(Span key, int suffixLength) {
        byte[] stored = Arrays.copyOf(id, KEY + key.length + suffixLength);
        Pages.setInt(stored, KEY_LENGTH, key.length);
        key.copyTo(stored, KEY);
        return stored;
    }

    final byte[] storedKey(Span key, int room, Span suffix) {
        byte[] stored = storedKey(key, room + suffix.length);
        suffix.copyTo(stored, stored.length - suffix.length);
        return stored;
    }

    static int suffixStart(Span key) {
        return KEY + key.length;
    }

    @Override
    final void scan(Consumer<Entry> sink) {
        Entry entry = new Entry();
        store.walk(id, null, false, (key, value) -> {
            entry.setKey(key, KEY, Pages.getInt(key, KEY_LENGTH));
            if (read(key, suffixStart(entry.key), value, entry)) {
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
        store.release(id);
    }
}
