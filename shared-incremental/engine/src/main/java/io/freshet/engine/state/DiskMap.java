package io.freshet.engine.state;

import io.freshet.engine.data.BytesColumn;
import org.jspecify.annotations.Nullable;

/** A spilled shard of a map or an ordered map. The suffix of a stored key is the sort key. */
final class DiskMap extends DiskShard implements Shard.Ordered {
    DiskMap(NodeCache cache) {
        super(cache);
    }

    @Override
    public boolean get(Entry entry) {
        if (!tree.find(storedKey(entry.key, 0, entry.sortKey))) {
            return false;
        }
        tree.readValue(entry.value);
        return true;
    }

    @Override
    void apply(Entry change) {
        Span key = storedKey(change.key, 0, change.sortKey);
        boolean found = tree.find(key);
        if (found) {
            count(-1, -(change.recordBytes() - change.value.length + tree.valueLength()));
        }
        if (change.weight != 0) {
            tree.put(key, change.value);
            count(1, change.recordBytes());
        } else if (found) {
            tree.remove();
        }
    }

    @Override
    boolean read(Span suffix, Span storedValue, Entry entry) {
        entry.sortKey.set(suffix.bytes, suffix.start, suffix.length);
        entry.value.set(storedValue.bytes, storedValue.start, storedValue.length);
        entry.weight = 1;
        return true;
    }

    @Override
    public OrderedStateMap.Cursor entries(Entry key, byte @Nullable [] from, boolean descending) {
        DiskRange range = new DiskRange(tree, storedKey(key.key, 0).toArray(), from, descending);
        return new OrderedStateMap.Cursor() {
            @Override
            public boolean next() {
                return range.next();
            }

            @Override
            public void appendSortKey(BytesColumn.Builder target) {
                range.suffix.appendTo(target);
            }

            @Override
            public void appendValue(BytesColumn.Builder target) {
                range.value.appendTo(target);
            }

            @Override
            public void close() {}
        };
    }
}
