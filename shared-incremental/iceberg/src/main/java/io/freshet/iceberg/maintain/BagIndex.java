package io.freshet.iceberg.maintain;

import io.freshet.engine.memory.Scratch;
import io.freshet.engine.row.Keys;
import io.freshet.engine.state.StateMultimap;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/** The index of rows whose keys may repeat. A batch walks each key's places at most once for each distinct row. */
final class BagIndex implements PositionIndex {
    private final StateMultimap entries;

    BagIndex(StateMultimap entries) {
        this.entries = entries;
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    @Override
    public int add(Keys keys, Places places) {
        change(keys, places, 1);
        return -1;
    }

    @Override
    public void move(Keys keys, Places from, Places to) {
        change(keys, from, -1);
        change(keys, to, 1);
    }

    @Override
    public Places remove(Keys keys, long[] hashes, LongPredicate files) {
        Repeats repeats = new Repeats(keys, hashes);
        Places.Builder found = new Places.Builder(keys.size());
        int[] owners = new int[keys.size()];
        int[] sources = new int[keys.size()];
        Arrays.fill(sources, -1);
        for (int first = 0; first < sources.length; first++) {
            if (repeats.isRepeat(first)) {
                continue;
            }
            try (StateMultimap.Cursor cursor = entries.values(keys, first)) {
                int row = first;
                while (row != Repeats.END && cursor.next()) {
                    if (found.addIfMatches(cursor, hashes[row], files)) {
                        sources[row] = found.size() - 1;
                        owners[sources[row]] = row;
                        row = repeats.next(row);
                    }
                }
            }
        }
        Places places = found.build();
        change(keys.take(owners, places.size()), places, -1);
        return places.take(sources);
    }

    /** Removes and returns all the places of these keys, which must be distinct. */
    Places removeAll(Keys keys) {
        Places.Builder found = new Places.Builder(keys.size());
        IntStream.Builder owners = IntStream.builder();
        for (int row = 0; row < keys.size(); row++) {
            try (StateMultimap.Cursor cursor = entries.values(keys, row)) {
                while (cursor.next()) {
                    found.add(cursor);
                    owners.add(row);
                }
            }
        }
        Places places = found.build();
        change(keys.take(owners.build().toArray(), places.size()), places, -1);
        return places;
    }

    @Override
    public void drain(Scratch scratch, BiConsumer<Keys, Places> action) {
        EntryCopy.replay(
                scratch,
                visitor -> entries.forEach((keys, values, weights) -> visitor.visit(keys, values)),
                (keys, places) -> {
                    change(keys, places, -1);
                    action.accept(keys, places);
                });
    }

    private void change(Keys keys, Places places, long weight) {
        long[] weights = new long[keys.size()];
        Arrays.fill(weights, weight);
        entries.add(keys, places.encoded(), weights);
    }
}
