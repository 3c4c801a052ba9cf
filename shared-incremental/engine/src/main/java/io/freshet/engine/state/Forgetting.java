package io.freshet.engine.state;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.row.Keys;
import java.util.stream.IntStream;

/** Removes all that a table holds under some keys, in batches. It costs what it removes. */
final class Forgetting {
    private final Keys keys;
    private final int[] owners = new int[Delta.BATCH_ROWS];

    /** Takes keys that are all different. */
    Forgetting(Keys keys) {
        this.keys = keys;
    }

    void in(Table table) {
        switch (table.spec().shape()) {
            case MAP -> new MapTable(table).put(keys, nulls(keys.size()));
            case ORDERED_MAP -> inOrdered(new MapTable(table));
            case BAGS -> IntStream.range(0, table.spec().bags()).forEach(bag -> inBag(new BagTable(table), bag));
            case TEMPORARY_BAGS -> {}
        }
    }

    private void inOrdered(OrderedStateMap map) {
        for (int row = 0; row < keys.size(); ) {
            BytesColumn.Builder sortKeys = new BytesColumn.Builder(keys.size());
            while (row < keys.size() && sortKeys.size() < owners.length) {
                try (OrderedStateMap.Cursor cursor = map.entries(keys, row, null, false)) {
                    while (sortKeys.size() < owners.length && cursor.next()) {
                        owners[sortKeys.size()] = row;
                        cursor.appendSortKey(sortKeys);
                    }
                }
                row += sortKeys.size() < owners.length ? 1 : 0;
            }
            int size = sortKeys.size();
            map.put(keys.take(owners, size), sortKeys.build(), nulls(size));
        }
    }

    private void inBag(StateBags bags, int bag) {
        BagCursor cursor = new BagCursor();
        long[] weights = new long[owners.length];
        for (int row = 0; row < keys.size(); ) {
            StateBags.Probe probe = bags.find(keys);
            BytesColumn.Builder values = new BytesColumn.Builder(keys.size());
            while (row < keys.size() && values.size() < owners.length) {
                probe.open(row, bag, cursor);
                while (values.size() < owners.length && cursor.next()) {
                    owners[values.size()] = row;
                    weights[values.size()] = -cursor.weight();
                    values.append(cursor.array(), cursor.offset(), cursor.length());
                }
                row += values.size() < owners.length ? 1 : 0;
            }
            bags.add(keys.take(owners, values.size()), bag, values.build(), weights);
        }
    }

    private static BytesColumn nulls(int size) {
        return new BytesColumn(1, new boolean[] {true}, new int[2], new byte[0]).take(new int[size], size);
    }
}
