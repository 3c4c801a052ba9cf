package io.freshet.engine.aggregate;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.row.SortKeyCodec;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.List;

/**
 * Splits a call's rows into a value, which is the first few arguments, and a rank: bytes in a given order and then in
 * that of the value. Rows of equal rank have the very same value.
 */
final class Ranking {
    private final int width;
    private final boolean manyForms;
    private final RowCodec valueCodec;
    private final SortKeyCodec rankCodec;

    Ranking(List<Type> arguments, List<SortKey> order, int width) {
        this.width = width;
        List<Type> valueTypes = List.copyOf(arguments.subList(0, width));
        manyForms = valueTypes.stream().anyMatch(Aggregations::hasManyForms);
        valueCodec = new RowCodec(valueTypes);
        List<SortKey> total = new ArrayList<>(order);
        for (int column = 0; column < width; column++) {
            total.add(new SortKey(column, false, false));
        }
        rankCodec = new SortKeyCodec(arguments, total);
    }

    BytesColumn values(GroupedRows dense) {
        return valueCodec.encode(dense.arguments.subList(0, width), dense.count);
    }

    List<Column> decode(BytesColumn values) {
        return valueCodec.decode(values);
    }

    /** Equal values of different form are ordered by their bytes, so a result is one that the group really has. */
    BytesColumn ranks(GroupedRows dense, BytesColumn values) {
        BytesColumn sortKeys = rankCodec.encode(dense.arguments, dense.count);
        if (!manyForms) {
            return sortKeys;
        }
        RecordWriter both = new RecordWriter(dense.count);
        for (int row = 0; row < dense.count; row++) {
            both.writeBytes(sortKeys, row);
            both.writeBytes(values, row);
            both.endRecord();
        }
        return both.build();
    }
}
