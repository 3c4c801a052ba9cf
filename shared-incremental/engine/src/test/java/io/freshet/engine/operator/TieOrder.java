package io.freshet.engine.operator;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Type;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The order that operators promise for rows that tie: that of their encoded values. */
public final class TieOrder {
    private TieOrder() {}

    public static Comparator<List<Object>> of(List<Type> types) {
        RowCodec codec = new RowCodec(types);
        Map<List<Object>, BytesColumn> encoded = new HashMap<>();
        return Comparator.comparing(
                row -> encoded.computeIfAbsent(
                        row,
                        absent -> codec.encode(
                                JavaValues.inserts(types, List.of(row)).columns(), 1)),
                (left, right) -> left.compare(0, right, 0));
    }
}
