package io.freshet.engine.expression;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.value.Ordering;
import java.util.Comparator;
import java.util.stream.IntStream;

/** One row's array or map, as a range of its column's elements. A NULL one has no elements. */
record Elements(Column column, int start, int end) {
    static Elements of(Batch in, int argument, int row) {
        ArrayColumn array = (ArrayColumn) in.column(argument);
        return new Elements(array.elements(), array.start(row), array.isNull(row) ? array.start(row) : array.end(row));
    }

    int size() {
        return end - start;
    }

    IntStream positions() {
        return IntStream.range(start, end);
    }

    /** One member of elements that are structs. */
    Elements field(int index) {
        return new Elements(((StructColumn) column).fields().get(index), start, end);
    }

    /** The positions of the elements that equal a value, where NULL equals NULL. */
    IntStream matching(Ordering ordering, Column value, int row) {
        return positions().filter(at -> ordering.compareNullsLast(column, at, value, row) == 0);
    }

    /** Compares positions by their elements, with NULLs last. */
    Comparator<Integer> comparator(Ordering ordering) {
        return (left, right) -> ordering.compareNullsLast(column, left, column, right);
    }

    void appendTo(ColumnBuilder out, IntStream positions) {
        positions.forEachOrdered(at -> out.appendFrom(column, at));
    }

    void appendTo(ColumnBuilder out) {
        appendTo(out, positions());
    }
}
