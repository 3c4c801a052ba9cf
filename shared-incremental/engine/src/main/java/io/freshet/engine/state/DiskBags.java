package io.freshet.engine.state;

import io.freshet.engine.row.Keys;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * A spilled shard of bags. Every value is a stored key of its own, whose suffix is the bag and the value, so one change
 * never reads a whole bag. With no suffix, a stored key gives the number of values in each bag.
 */
final class DiskBags extends DiskShard implements Shard.Bags {
    /** Keys are looked up by their bytes, so any handle will do. */
    private static final int ANY_HEAD = 1;

    private final int bags;

    // The sizes of the last key's bags, which are written back when another key takes its place.
    private byte[] sizesKey = {};
    private byte[] sizes = {};
    private boolean sizesChanged;

    DiskBags(Path scratch, int bags) {
        super(scratch);
        this.bags = bags;
    }

    @Override
    public int head(Entry entry, boolean adding) {
        byte[] key = storedKey(entry.key, 0);
        if (!Arrays.equals(key, sizesKey)) {
            writeSizes();
            byte[] stored = store.get(key);
            sizesKey = key;
            sizes = stored != null ? stored : new byte[Long.BYTES * bags];
        }
        return adding || filledBags() != 0 ? ANY_HEAD : Pages.NONE;
    }

    private void writeSizes() {
        if (!sizesChanged) {
            return;
        }
        if (filledBags() == 0) {
            store.delete(sizesKey);
        } else {
            store.put(sizesKey, sizes, 0, sizes.length);
        }
        sizesChanged = false;
    }

    @Override
    void apply(Entry change) {
        add(head(change, true), change);
    }

    @Override
    public long add(int head, Entry change) {
        byte[] key = valueKey(change);
        long size = Pages.getLong(sizes, Long.BYTES * change.bag);
        byte[] stored = size == 0 ? null : store.get(key);
        long weight = Math.addExact(stored == null ? 0 : Pages.getLong(stored, 0), change.weight);
        if (weight != 0) {
            byte[] encoded = new byte[Long.BYTES];
            Pages.setLong(encoded, 0, weight);
            store.put(key, encoded, 0, encoded.length);
        } else if (stored != null) {
            store.delete(key);
        }
        int added = (weight == 0 ? 0 : 1) - (stored == null ? 0 : 1);
        if (added != 0) {
            count(added, added * change.recordBytes());
            Pages.setLong(sizes, Long.BYTES * change.bag, size + added);
            sizesChanged = true;
        }
        return weight;
    }

    @Override
    public long weight(int head, Entry entry) {
        byte[] stored = store.get(valueKey(entry));
        return stored == null ? 0 : Pages.getLong(stored, 0);
    }

    private byte[] valueKey(Entry entry) {
        byte[] key = storedKey(entry.key, 1, entry.value);
        key[suffixStart(entry.key)] = (byte) entry.bag;
        return key;
    }

    @Override
    public long filled(int head) {
        return filledBags();
    }

    private long filledBags() {
        long filled = 0;
        for (int bag = 0; bag < bags; bag++) {
            if (Pages.getLong(sizes, Long.BYTES * bag) != 0) {
                filled |= 1L << bag;
            }
        }
        return filled;
    }

    @Override
    public void open(int head, Keys keys, int row, int bag, BagCursor cursor) {
        Span key = new Span();
        key.set(keys.encoded(), row);
        byte[] prefix = storedKey(key, 1);
        prefix[suffixStart(key)] = (byte) bag;
        cursor.start(new DiskRange(store, prefix, null, false));
    }

    @Override
    boolean read(byte[] storedKey, int suffixStart, byte[] storedValue, Entry entry) {
        if (suffixStart == storedKey.length) {
            return false;
        }
        entry.bag = storedKey[suffixStart];
        entry.value.set(storedKey, suffixStart + 1, storedKey.length - suffixStart - 1);
        entry.weight = Pages.getLong(storedValue, 0);
        return true;
    }
}
