package io.freshet.engine.value;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.util.stream.IntStream;

/** A map keeps its entries in the order in which they came, but is compared and grouped in the order of its keys. */
public final class MapEntries {
    private MapEntries() {}

    /** The positions among the column's elements of one row's elements: an array's as they stand, a map's by key. */
    public static int[] inOrder(Type type, ArrayColumn column, int row) {
        IntStream positions = IntStream.range(column.start(row), column.end(row));
        if (type.kind() != Kind.MAP) {
            return positions.toArray();
        }
        Ordering ordering = Ordering.of(type.element().fields().get(0).type());
        Column keys = ((StructColumn) column.elements()).fields().get(0);
        return positions
                .boxed()
                .sorted((left, right) -> ordering.compareNullsLast(keys, left, keys, right))
                .mapToInt(Integer::intValue)
                .toArray();
    }

    static Ordering ordering(Type type) {
        Ordering entries = Ordering.of(type.element());
        return (left, leftRow, right, rightRow) -> {
            int[] first = inOrder(type, (ArrayColumn) left, leftRow);
            int[] second = inOrder(type, (ArrayColumn) right, rightRow);
            for (int at = 0; at < Math.min(first.length, second.length); at++) {
                int order = entries.compareNullsLast(
                        ((ArrayColumn) left).elements(), first[at], ((ArrayColumn) right).elements(), second[at]);
                if (order != 0) {
                    return order;
                }
            }
            return Integer.compare(first.length, second.length);
        };
    }
}
