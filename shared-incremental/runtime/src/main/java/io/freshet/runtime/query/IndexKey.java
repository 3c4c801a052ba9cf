package io.freshet.runtime.query;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.row.SortKeyCodec;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;

/** What rows are looked up by: columns of a relation, each as the type in which a filter compares it. */
final class IndexKey {
    private final List<Integer> columns;
    private final List<Type> types;
    private final SortKeyCodec codec;
    private final String name;

    IndexKey(List<Integer> columns, List<Type> types) {
        this.columns = columns;
        this.types = types;
        codec = new SortKeyCodec(
                types,
                IntStream.range(0, types.size())
                        .mapToObj(column -> new SortKey(column, false, false))
                        .toList());
        name = columns + " as " + types;
    }

    List<Integer> columns() {
        return columns;
    }

    /** The same for equal keys. */
    String name() {
        return name;
    }

    /** The key of one row of values that have its types. */
    BytesColumn encode(List<Column> values) {
        return codec.encode(values, 1);
    }

    /** The keys of rows that hold just its columns of a relation. */
    BytesColumn encode(Schema relation, List<Delta> rows) {
        List<Type> stored = relation.select(columns).types();
        Delta all = Delta.concat(stored, rows);
        if (stored.equals(types)) {
            return codec.encode(all.columns(), all.size());
        }
        List<Expression> casts = IntStream.range(0, types.size())
                .mapToObj(index -> Functions.cast(new Expression.ColumnRef(index, stored.get(index)), types.get(index)))
                .toList();
        return codec.encode(
                Evaluator.compile(casts, ZoneOffset.UTC).evaluate(all, new SimpleStep(0, true, false)), all.size());
    }
}
