package io.freshet.engine.state;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;
import org.jspecify.annotations.Nullable;

/** A table as a map or as an ordered map. */
record MapTable(Table table) implements StateMap, OrderedStateMap {
    @Override
    public BytesColumn get(Keys keys) {
        return read(keys, null);
    }

    @Override
    public BytesColumn get(Keys keys, BytesColumn sortKeys) {
        return read(keys, sortKeys);
    }

    @Override
    public void put(Keys keys, BytesColumn values) {
        write(keys, null, values);
    }

    @Override
    public void put(Keys keys, BytesColumn sortKeys, BytesColumn values) {
        write(keys, sortKeys, values);
    }

    private BytesColumn read(Keys keys, @Nullable BytesColumn sortKeys) {
        BytesColumn.Builder values = new BytesColumn.Builder(keys.size());
        Entry entry = new Entry();
        for (int row = 0; row < keys.size(); row++) {
            table.prefetch(keys, row);
            entry.setKey(keys, row);
            if (sortKeys != null) {
                entry.sortKey.set(sortKeys, row);
            }
            if (table.shard(entry.hash) instanceof Shard.Values shard && shard.get(entry)) {
                entry.value.appendTo(values);
            } else {
                values.appendNull();
            }
        }
        return values.build();
    }

    private void write(Keys keys, @Nullable BytesColumn sortKeys, BytesColumn values) {
        Entry change = new Entry();
        for (int row = 0; row < keys.size(); row++) {
            table.prefetch(keys, row);
            change.setKey(keys, row);
            if (sortKeys != null) {
                change.sortKey.set(sortKeys, row);
            }
            boolean removal = values.isNull(row);
            change.value.set(values.bytes(), values.start(row), removal ? 0 : values.length(row));
            change.weight = removal ? 0 : 1;
            table.shardToChange(change).apply(change);
        }
        table.afterWrite();
    }

    @Override
    public Cursor entries(Keys keys, int row, byte @Nullable [] from, boolean descending) {
        Entry key = new Entry();
        key.setKey(keys, row);
        Shard.Ordered shard = table.shard(key.hash) instanceof Shard.Ordered found ? found : new ResidentOrderedMap();
        return shard.entries(key, from, descending);
    }

    @Override
    public boolean isEmpty() {
        return table.isEmpty();
    }

    @Override
    public void forEach(EntryVisitor visitor) {
        EntryBatches.scan(table, (keys, values, weights) -> visitor.visit(keys, values));
    }
}
