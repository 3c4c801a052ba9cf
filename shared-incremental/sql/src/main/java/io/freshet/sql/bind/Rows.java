package io.freshet.sql.bind;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.rank.TopN;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.sql.dialect.Detail;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * A bound query.
 *
 * @param node gives the schema's columns, and after them any that only the order needs
 * @param terms the columns of which more is known than the schema says: their detail, or that they are a NULL or a quoted
 *     literal, to which a UNION or an INSERT may still give a type
 */
record Rows(PlanNode node, Schema schema, Map<Integer, Term> terms, Order order) {
    /** ORDER BY, OFFSET and LIMIT. */
    record Order(List<SortKey> keys, long offset, @Nullable Long limit) {
        static final Order NONE = new Order(List.of(), 0, null);
    }

    Rows(PlanNode node, Schema schema) {
        this(node, schema, Map.of(), Order.NONE);
    }

    /** The same rows, with a detail for each column. */
    Rows detailed(List<Detail> details) {
        Map<Integer, Term> known = new HashMap<>();
        details.forEach(detail -> known.put(known.size(), column(known.size()).with(detail)));
        return new Rows(node, schema, known, order);
    }

    Term column(int index) {
        Term known = terms.get(index);
        return known != null
                ? known
                : Term.of(new Expression.ColumnRef(index, schema.field(index).type()));
    }

    Rows ordered(Order other) {
        return new Rows(node, schema, terms, other);
    }

    /** The same rows in the same order, with any LIMIT and OFFSET as a part of the plan. */
    Rows cut() {
        return cut(TopN.Ranking.ROW_NUMBER);
    }

    Rows cut(TopN.Ranking ranking) {
        return order.limit() == null && order.offset() == 0
                ? this
                : new Rows(Steps.top(node, List.of(), order, ranking), schema, terms, new Order(order.keys(), 0, null));
    }

    /** The same rows where their order means nothing. */
    Rows unordered() {
        return new Rows(Steps.project(cut().node, Steps.columns(schema.types())), schema, terms, Order.NONE);
    }

    /** The same rows with new names for the leading columns. */
    Rows renamed(List<String> names, SqlNode place) {
        if (names.size() > schema.size()) {
            throw Errors.invalid(
                    place,
                    "%d column names are given, but there are only %d columns".formatted(names.size(), schema.size()));
        }
        List<Field> fields = new ArrayList<>(schema.fields());
        for (int index = 0; index < names.size(); index++) {
            fields.set(index, new Field(names.get(index), fields.get(index).type()));
        }
        return new Rows(node, new Schema(fields), terms, order);
    }
}
