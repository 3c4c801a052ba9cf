package io.freshet.engine.state;

import com.google.common.primitives.Bytes;
import io.freshet.engine.data.BytesColumn;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A spilled shard of a map or an ordered map. The suffix of a stored key is the sort key. */
final class DiskMap extends DiskShard implements Shard.Ordered {
    DiskMap(Path scratch) {
        super(scratch);
    }

    @Override
    public boolean get(Entry entry) {
        byte[] value = store.get(storedKey(entry.key, 0, entry.sortKey));
        if (value == null) {
            return false;
        }
        entry.value.set(value, 0, value.length);
        return true;
    }

    @Override
    void apply(Entry change) {
        byte[] key = storedKey(change.key, 0, change.sortKey);
        byte[] old = store.get(key);
        if (old != null) {
            count(-1, -(change.recordBytes() - change.value.length + old.length));
        }
        if (change.weight != 0) {
            store.put(key, change.value.bytes, change.value.start, change.value.length);
            count(1, change.recordBytes());
        } else if (old != null) {
            store.delete(key);
        }
    }

    @Override
    boolean read(byte[] storedKey, int suffixStart, byte[] storedValue, Entry entry) {
        entry.sortKey.set(storedKey, suffixStart, storedKey.length - suffixStart);
        entry.value.set(storedValue, 0, storedValue.length);
        entry.weight = 1;
        return true;
    }

    @Override
    public OrderedStateMap.Cursor entries(Entry key, byte @Nullable [] from, boolean descending) {
        byte[] prefix = storedKey(key.key, 0);
        byte[] start = from == null ? null : Bytes.concat(prefix, from);
        DiskRange range = new DiskRange(store, prefix, start, descending);
        return new OrderedStateMap.Cursor() {
            @Override
            public boolean next() {
                return range.next();
            }

            @Override
            public void appendSortKey(BytesColumn.Builder target) {
                target.append(range.key(), prefix.length, range.key().length - prefix.length);
            }

            @Override
            public void appendValue(BytesColumn.Builder target) {
                target.append(range.value());
            }

            @Override
            public void close() {}
        };
    }
}
