package io.freshet.engine.join;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Layout;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a join keeps of one input. A <em>narrow</em> row is the key's columns followed by the stored ones, which are the
 * other columns in use. A key column is stored as well if keys that are equal can differ, as 0.0 and -0.0 do.
 */
final class Side {
    private final PlanNode.JoinSide plan;
    private final List<Integer> columns;
    private final List<Type> types;
    private final RowCodec keyCodec;
    private final RowCodec valueCodec;

    /** Takes the input's columns that the join's outputs or condition use. */
    Side(PlanNode.JoinSide plan, SortedSet<Integer> used) {
        this.plan = plan;
        List<Type> inputTypes = plan.input().types();
        Stream<Integer> stored = used.stream()
                .filter(column -> !plan.key().contains(column) || !equalMeansIdentical(inputTypes.get(column)));
        columns = Stream.concat(plan.key().stream(), stored).toList();
        types = columns.stream().map(inputTypes::get).toList();
        keyCodec = new RowCodec(keyTypes());
        valueCodec = new RowCodec(types.subList(keyWidth(), types.size()));
    }

    private static boolean equalMeansIdentical(Type type) {
        return type.layout() == Layout.LONG || type.layout() == Layout.BYTES || type.kind() == Kind.DECIMAL;
    }

    boolean appendOnly() {
        return plan.appendOnly();
    }

    int keyWidth() {
        return plan.key().size();
    }

    boolean storesColumns() {
        return columns.size() > keyWidth();
    }

    /** The types of a narrow row. */
    List<Type> types() {
        return types;
    }

    List<Type> keyTypes() {
        return types.subList(0, keyWidth());
    }

    /** Where a narrow row has the exact value of an input column that is in use. */
    int position(int inputColumn) {
        return columns.lastIndexOf(inputColumn);
    }

    Delta narrow(Delta input) {
        return input.withColumns(input.columns(columns));
    }

    List<Column> keyColumns(Delta narrow) {
        return narrow.columns().subList(0, keyWidth());
    }

    Keys keys(Delta narrow) {
        return keyCodec.keys(keyColumns(narrow), narrow.size());
    }

    BytesColumn values(Delta narrow) {
        return valueCodec.encode(narrow.columns().subList(keyWidth(), columns.size()), narrow.size());
    }

    /** The stored columns of these values. A null array gives NULLs. */
    List<Column> decode(byte[][] arrays, int[] offsets, int count) {
        return valueCodec.decode(arrays, offsets, count);
    }

    /** Which rows have a NULL in their key; absent if none can. */
    boolean @Nullable [] nullKeys(Delta narrow) {
        boolean[] any = null;
        for (Column column : keyColumns(narrow)) {
            boolean[] nulls = column.nulls();
            if (nulls != null) {
                any = any == null ? new boolean[narrow.size()] : any;
                for (int row = 0; row < any.length; row++) {
                    any[row] |= nulls[row];
                }
            }
        }
        return any;
    }
}
