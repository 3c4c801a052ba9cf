package io.freshet.engine.expand;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.StructColumn;
import java.util.List;

/** The elements of arrays, whole or as their members. */
final class Elements implements Generator {
    private final ArrayColumn arrays;
    private final List<Column> values;
    private int next;
    private int end;

    Elements(ArrayColumn arrays, boolean members) {
        this.arrays = arrays;
        values = members ? ((StructColumn) arrays.elements()).fields() : List.of(arrays.elements());
    }

    @Override
    public void open(int row) {
        next = arrays.start(row);
        end = arrays.isNull(row) ? next : arrays.end(row);
    }

    @Override
    public boolean hasNext() {
        return next < end;
    }

    @Override
    public void appendNext(List<ColumnBuilder> columns) {
        for (int column = 0; column < values.size(); column++) {
            columns.get(column).appendFrom(values.get(column), next);
        }
        next++;
    }
}
