package io.freshet.sql.bind;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.freshet.engine.plan.SortKey;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Limit;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;

/** Binds ORDER BY, LIMIT and OFFSET. */
final class OrderBinder {
    private final Binding binding;

    OrderBinder(Binding binding) {
        this.binding = binding;
    }

    /** The sort keys, as positions among the outputs. What is not yet among those is appended. */
    List<SortKey> keys(
            SqlNodeList order, SelectList list, ExpressionBinder expressions, List<SelectList.Item> outputs) {
        Limit.COLUMNS.check(order.size(), order);
        List<SortKey> keys = new ArrayList<>();
        for (SqlNode written : order) {
            boolean placesNulls = written.getKind() == SqlKind.NULLS_FIRST || written.getKind() == SqlKind.NULLS_LAST;
            SqlNode directed = placesNulls ? ((SqlCall) written).operand(0) : written;
            boolean descending = directed.getKind() == SqlKind.DESCENDING;
            SqlNode key = descending ? ((SqlCall) directed).operand(0) : directed;
            SelectList.Item selected = list.referredToBy(key, "ORDER BY");
            Term value = selected != null ? selected.value() : expressions.bind(key);
            int column = selected != null
                    ? outputs.indexOf(selected)
                    : Iterables.indexOf(outputs, output -> output.value().equals(value));
            if (column < 0) {
                column = outputs.size();
                outputs.add(new SelectList.Item("", value, key));
            }
            boolean nullsFirst = placesNulls
                    ? written.getKind() == SqlKind.NULLS_FIRST
                    : binding.dialect().nullsFirst(descending);
            keys.add(new SortKey(column, descending, nullsFirst));
        }
        return keys;
    }

    /** Adds a query's LIMIT and OFFSET to its rows. */
    Rows cut(Rows rows, SqlOrderBy query) {
        Long limit = query.fetch == null ? null : Long.valueOf(count(query.fetch, "LIMIT"));
        long offset = query.offset == null ? 0 : count(query.offset, "OFFSET");
        if (limit == null && offset == 0) {
            return rows;
        }
        SqlNode cut = requireNonNull(limit != null ? query.fetch : query.offset);
        if (rows.order().cut() != null) {
            throw Errors.unsupported(cut, "a second LIMIT or OFFSET");
        }
        return rows.ordered(new Rows.Order(rows.order().keys(), offset, limit, cut));
    }

    private static long count(SqlNode node, String clause) {
        if (node instanceof SqlNumericLiteral number && number.isInteger()) {
            BigInteger count = number.getValueAs(BigDecimal.class).toBigInteger();
            if (count.signum() >= 0 && count.bitLength() < Long.SIZE) {
                return count.longValue();
            }
        }
        throw Errors.invalid(node, clause + " takes a whole number from 0 to " + Long.MAX_VALUE);
    }
}
