package io.freshet.sql.bind;

import com.google.common.collect.Iterables;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.rank.TopN;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Limit;
import io.freshet.sql.syntax.Mark;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;

/** Binds ORDER BY, LIMIT and OFFSET. */
final class OrderBinder {
    /** One key of an order, as it is written or bound. */
    record Key<T>(T value, boolean descending, boolean nullsFirst) {
        SortKey at(int column) {
            return new SortKey(column, descending, nullsFirst);
        }

        <U> Key<U> of(U other) {
            return new Key<>(other, descending, nullsFirst);
        }
    }

    private final Binding binding;

    OrderBinder(Binding binding) {
        this.binding = binding;
    }

    Key<SqlNode> key(SqlNode written) {
        boolean placesNulls = written.getKind() == SqlKind.NULLS_FIRST || written.getKind() == SqlKind.NULLS_LAST;
        SqlNode directed = placesNulls ? ((SqlCall) written).operand(0) : written;
        boolean descending = directed.getKind() == SqlKind.DESCENDING;
        return new Key<>(
                descending ? ((SqlCall) directed).operand(0) : directed,
                descending,
                placesNulls
                        ? written.getKind() == SqlKind.NULLS_FIRST
                        : binding.dialect().nullsFirst(descending));
    }

    /** The sort keys, as positions among the outputs. What is not yet among those is appended. */
    List<SortKey> keys(
            List<SqlNode> order, SelectList list, ExpressionBinder expressions, List<SelectList.Item> outputs) {
        List<SortKey> keys = new ArrayList<>();
        for (SqlNode written : order) {
            Limit.COLUMNS.check(order.size(), written);
            Key<SqlNode> key = key(written);
            SelectList.Item selected = list.referredToBy(key.value(), expressions.clause());
            Term value = selected != null ? selected.value() : expressions.bind(key.value());
            int column = selected != null
                    ? outputs.indexOf(selected)
                    : Iterables.indexOf(outputs, output -> output.value().equals(value));
            if (column < 0) {
                column = outputs.size();
                outputs.add(new SelectList.Item("", value, key.value()));
            }
            keys.add(key.at(column));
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
        Rows limited = rows.cut().ordered(new Rows.Order(rows.order().keys(), offset, limit));
        return Mark.WITH_TIES.ends(query.orderList) ? limited.cut(TopN.Ranking.WITH_TIES) : limited;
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
