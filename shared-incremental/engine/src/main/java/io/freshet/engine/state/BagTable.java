package io.freshet.engine.state;

import static com.google.common.base.Preconditions.checkArgument;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;
import java.util.Objects;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** A table as bags or, with one bag to a key, as a multimap. */
record BagTable(Table table) implements StateBags, StateMultimap {
    @Override
    public BagProbe add(Keys keys, int bag, BytesColumn values, long[] weights) {
        boolean appendOnly = isAppendOnly(bag);
        BagProbe probe = new BagProbe(keys);
        Entry change = new Entry();
        change.bag = bag;
        for (int row = 0; row < keys.size(); row++) {
            table.prefetch(keys, row);
            change.setKey(keys, row);
            change.value.set(values, row);
            change.weight = weights[row];
            checkArgument(!appendOnly || change.weight >= 0, "A row was removed from append-only %s", table.spec());
            if ((change.weight == 0 ? table.shard(change.hash) : table.shardToChange(change))
                    instanceof Shard.Bags shard) {
                int head = shard.head(change, change.weight != 0);
                if (head != Pages.NONE) {
                    probe.weights[row] = shard.add(head, change);
                    probe.set(row, shard, head);
                }
            }
        }
        probe.shards = table.pinShards();
        table.afterWrite();
        return probe;
    }

    @Override
    public Probe find(Keys keys) {
        BagProbe probe = new BagProbe(keys);
        Entry key = new Entry();
        for (int row = 0; row < keys.size(); row++) {
            table.prefetch(keys, row);
            key.setKey(keys, row);
            if (table.shard(key.hash) instanceof Shard.Bags shard) {
                int head = shard.head(key, false);
                if (head != Pages.NONE) {
                    probe.set(row, shard, head);
                }
            }
        }
        probe.shards = table.pinShards();
        return probe;
    }

    @Override
    public long[] weights(Keys keys, int bag, BytesColumn values) {
        checkArgument(!isAppendOnly(bag), "Bag %s of %s does not merge its values", bag, table.spec());
        long[] weights = new long[keys.size()];
        Entry entry = new Entry();
        entry.bag = bag;
        for (int row = 0; row < weights.length; row++) {
            table.prefetch(keys, bag, values, row);
            entry.setKey(keys, row);
            entry.value.set(values, row);
            if (table.shard(entry.hash) instanceof Shard.Bags shard) {
                int head = shard.head(entry, false);
                weights[row] = head == Pages.NONE ? 0 : shard.weight(head, entry);
            }
        }
        return weights;
    }

    private boolean isAppendOnly(int bag) {
        Objects.checkIndex(bag, table.spec().bags());
        return ((table.spec().appendOnly() >>> bag) & 1) != 0;
    }

    @Override
    public long[] add(Keys keys, BytesColumn values, long[] weights) {
        return add(keys, 0, values, weights).weights;
    }

    @Override
    public Cursor values(Keys keys, int row) {
        BagCursor cursor = new BagCursor();
        Entry key = new Entry();
        key.setKey(keys, row);
        if (table.shard(key.hash) instanceof Shard.Bags shard) {
            int head = shard.head(key, false);
            if (head != Pages.NONE) {
                shard.open(head, keys, row, 0, cursor);
            }
        }
        return new ValueCursor(cursor);
    }

    @Override
    public boolean isEmpty() {
        return table.isEmpty();
    }

    @Override
    public void forEach(EntryVisitor visitor) {
        EntryBatches.scan(table, visitor);
    }

    static final class BagProbe implements Probe {
        private final Keys keys;
        private final int[] heads;
        private final long[] filled;
        private final long[] weights;
        private LongFunction<@Nullable Shard> shards = hash -> null;

        /** Where prefetched bytes go, so that the compiler keeps the reads. */
        @SuppressWarnings("unused")
        private int prefetched;

        private BagProbe(Keys keys) {
            this.keys = keys;
            heads = new int[keys.size()];
            filled = new long[keys.size()];
            weights = new long[keys.size()];
        }

        private void set(int row, Shard.Bags shard, int head) {
            heads[row] = head;
            filled[row] = shard.filled(head);
        }

        @Override
        public long filled(int row) {
            return filled[row];
        }

        @Override
        public long weight(int row) {
            return weights[row];
        }

        @Override
        public void prefetch(int row, long bags) {
            if (heads[row] != Pages.NONE && shards.apply(keys.hashAt(row)) instanceof Shard.Bags shard) {
                prefetched += shard.prefetchValues(heads[row], bags);
            }
        }

        @Override
        public void open(int row, int bag, BagCursor cursor) {
            if (heads[row] != Pages.NONE && shards.apply(keys.hashAt(row)) instanceof Shard.Bags shard) {
                shard.open(heads[row], keys, row, bag, cursor);
            } else {
                cursor.clear();
            }
        }
    }

    private record ValueCursor(BagCursor bag) implements Cursor {
        @Override
        public boolean next() {
            return bag.next();
        }

        @Override
        public long weight() {
            return bag.weight();
        }

        @Override
        public void appendValue(BytesColumn.Builder target) {
            target.append(bag.array(), bag.offset(), bag.length());
        }

        @Override
        public void close() {}
    }
}
