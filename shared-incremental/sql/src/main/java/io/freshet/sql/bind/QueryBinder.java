package io.freshet.sql.bind;

import io.freshet.engine.ErrorCode;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Mark;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.jspecify.annotations.Nullable;

/** Binds any query, given the WITH queries and the outer rows around it. */
final class QueryBinder {
    private final Binding binding;
    private final @Nullable QueryBinder outer;
    private final @Nullable Correlation correlation;
    private final Map<String, CommonTable> commonTables = new HashMap<>();

    QueryBinder(Binding binding) {
        this(binding, null, null);
    }

    private QueryBinder(Binding binding, @Nullable QueryBinder outer, @Nullable Correlation correlation) {
        this.correlation = correlation;
        this.binding = binding;
        this.outer = outer;
    }

    Binding binding() {
        return binding;
    }

    /** A binder for the queries that may also read this outer row. */
    QueryBinder correlated(Correlation row) {
        return new QueryBinder(binding, this, row);
    }

    /** The outer rows in reach, from the nearest. */
    List<Correlation> correlations() {
        List<Correlation> all = new ArrayList<>();
        for (QueryBinder level = this; level != null; level = level.outer) {
            Optional.ofNullable(level.correlation).ifPresent(all::add);
        }
        return all;
    }

    /** Binds a query whose order counts. */
    Rows bind(SqlNode query) {
        return bind(query, SqlNodeList.EMPTY);
    }

    Rows subquery(SqlNode query) {
        return bind(query).unordered();
    }

    @Nullable
    CommonTable commonTable(String name) {
        CommonTable table = commonTables.get(binding.dialect().fold(name));
        return table != null || outer == null ? table : outer.commonTable(name);
    }

    List<String> commonTableNames() {
        List<String> names = outer == null ? new ArrayList<>() : outer.commonTableNames();
        names.addAll(commonTables.keySet());
        return names;
    }

    /** The order goes down to the SELECT that it belongs to, since it may use columns that are not selected. */
    private Rows bind(SqlNode query, List<SqlNode> order) {
        return binding.inside(this, () -> clauses(query, order));
    }

    private Rows clauses(SqlNode query, List<SqlNode> order) {
        Rows rows;
        if (query instanceof SqlSelect select) {
            rows = new SelectBinder(binding, new FromBinder(this).bind(select.getFrom())).bind(select, order);
        } else if (query instanceof SqlWith with) {
            rows = within(with).bind(with.body, order);
        } else if (!order.isEmpty()) {
            rows = new SelectBinder(binding, Scope.of(binding.dialect(), subquery(query), null))
                    .everything(order, query);
        } else if (query instanceof SqlOrderBy ordered) {
            rows = new OrderBinder(binding).cut(bind(ordered.query, Mark.WITH_TIES.strip(ordered.orderList)), ordered);
        } else {
            rows = switch (query.getKind()) {
                case UNION, INTERSECT, EXCEPT -> new SetOperationBinder(this).bind((SqlCall) query);
                case VALUES -> new ValuesBinder(binding).bind((SqlCall) query);
                case EXPLICIT_TABLE ->
                    new SelectBinder(binding, new FromBinder(this).bind(((SqlCall) query).operand(0)))
                            .everything(order, query);
                default -> throw Errors.at(query, ErrorCode.SYNTAX, "syntax error; expected a query");
            };
        }
        binding.sizes().check(rows.node(), query);
        return rows;
    }

    private QueryBinder within(SqlWith with) {
        QueryBinder inner = new QueryBinder(binding, this, null);
        for (SqlNode node : with.withList) {
            SqlWithItem item = (SqlWithItem) node;
            if (item.recursive != null && item.recursive.booleanValue()) {
                throw Errors.unsupported(with, "WITH RECURSIVE");
            }
            int randomCalls = binding.randomCalls();
            Rows rows = inner.bind(item.query).unordered();
            if (item.columnList != null) {
                rows = rows.renamed(SqlIdentifier.simpleNames(item.columnList), item.name);
            }
            String name = item.name.getSimple();
            if (inner.commonTables.put(
                            binding.dialect().fold(name), new CommonTable(rows, binding.randomCalls() > randomCalls))
                    != null) {
                throw Errors.invalid(item.name, "WITH query \"" + name + "\" is given more than once");
            }
        }
        return inner;
    }
}
