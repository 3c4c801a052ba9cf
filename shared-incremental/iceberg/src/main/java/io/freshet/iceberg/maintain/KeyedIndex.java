package io.freshet.iceberg.maintain;

import io.freshet.engine.memory.Scratch;
import io.freshet.engine.row.Keys;
import io.freshet.engine.state.StateMap;
import java.util.function.BiConsumer;
import java.util.function.LongPredicate;

/** The index of rows with a unique key. Every operation costs O(1) a row, in batched probes. */
final class KeyedIndex implements PositionIndex {
    private final StateMap entries;
    private final boolean comparesHashes;

    KeyedIndex(StateMap entries, boolean comparesHashes) {
        this.comparesHashes = comparesHashes;
        this.entries = entries;
    }

    Places get(Keys keys) {
        return new Places(entries.get(keys));
    }

    @Override
    public int add(Keys keys, Places places) {
        Places existing = get(keys);
        Repeats repeats = new Repeats(keys, new long[keys.size()]);
        for (int row = 0; row < keys.size(); row++) {
            if (existing.has(row) || repeats.isRepeat(row)) {
                return row;
            }
        }
        entries.put(keys, places.encoded());
        return -1;
    }

    @Override
    public void move(Keys keys, Places from, Places to) {
        entries.put(keys, to.encoded());
    }

    @Override
    public Places remove(Keys keys, long[] hashes, LongPredicate files) {
        Places existing = get(keys);
        Repeats repeats = new Repeats(keys, hashes);
        int[] sources = new int[keys.size()];
        int[] found = new int[keys.size()];
        int count = 0;
        for (int row = 0; row < sources.length; row++) {
            boolean matches = existing.has(row)
                    && !repeats.isRepeat(row)
                    && (!comparesHashes || existing.hash(row) == hashes[row])
                    && files.test(existing.file(row));
            sources[row] = matches ? row : -1;
            if (matches) {
                found[count++] = row;
            }
        }
        entries.put(keys.take(found, count), Places.none(count).encoded());
        return existing.take(sources);
    }

    @Override
    public void drain(Scratch scratch, BiConsumer<Keys, Places> action) {
        EntryCopy.replay(scratch, entries::forEach, (keys, places) -> {
            entries.put(keys, Places.none(keys.size()).encoded());
            action.accept(keys, places);
        });
    }
}
