package io.freshet.sql.bind;

import com.google.common.collect.Iterables;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.syntax.Limit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Binds one FROM clause: its relations and subqueries, and the order in which they are joined. */
final class FromBinder {
    private final QueryBinder queries;
    private final Binding binding;
    private final JoinBinder joins;
    private int inputs;

    FromBinder(QueryBinder queries) {
        this.queries = queries;
        binding = queries.binding();
        joins = new JoinBinder(binding);
    }

    Scope bind(@Nullable SqlNode from) {
        // The parser gives a relation with no name to a SELECT that has WHERE but no FROM.
        if (from == null || (from instanceof SqlIdentifier name && name.names.equals(List.of("")))) {
            return Scope.empty(binding.dialect());
        }
        return item(from);
    }

    private Scope item(SqlNode item) {
        if (item instanceof SqlJoin join) {
            return chain(join);
        }
        Limit.JOIN_INPUTS.check(++inputs, item);
        if (item.getKind() != SqlKind.AS) {
            return source(item, null, List.of());
        }
        List<SqlNode> parts = ((SqlCall) item).getOperandList();
        return source(
                parts.get(0), (SqlIdentifier) parts.get(1), SqlIdentifier.simpleNames(parts.subList(2, parts.size())));
    }

    /** Calcite reads {@code a, b JOIN c} from left to right, but JOIN binds more tightly than a comma. */
    private Scope chain(SqlJoin last) {
        Deque<SqlJoin> chain = new ArrayDeque<>();
        SqlNode first = last;
        while (first instanceof SqlJoin join) {
            chain.push(join);
            first = join.getLeft();
        }
        Scope result = joinedTo(first, chain);
        while (!chain.isEmpty()) {
            SqlJoin comma = chain.pop();
            result = joins.bind(comma, result, joinedTo(comma.getRight(), chain));
        }
        return result;
    }

    /** An item, with the joins that follow it up to the next comma. */
    private Scope joinedTo(SqlNode first, Deque<SqlJoin> chain) {
        Scope result = item(first);
        while (!chain.isEmpty() && chain.element().getJoinType() != JoinType.COMMA) {
            SqlJoin join = chain.pop();
            result = TemporalJoins.binds(join)
                    ? new TemporalJoins(binding, join, result, item(TemporalJoins.plainRight(join))).bind()
                    : joins.bind(join, result, item(join.getRight()));
        }
        return result;
    }

    private Scope source(SqlNode source, @Nullable SqlIdentifier alias, List<String> columnNames) {
        Scope.Range range = null;
        Rows rows;
        if (source instanceof SqlIdentifier name) {
            CommonTable common = name.names.size() == 1 ? queries.commonTable(name.names.get(0)) : null;
            if (common != null) {
                rows = common.use(name, binding);
                range = new Scope.Range(null, name.names.get(0));
            } else {
                RelationInfo relation = binding.relation(name, queries.commonTableNames());
                rows = new Rows(Steps.scan(relation), relation.columns());
                range = new Scope.Range(relation.schema(), relation.name());
            }
        } else if (TimeWindows.binds(source)) {
            TimeWindows windows = new TimeWindows(binding, source);
            Scope relation = source(windows.relation(), null, List.of());
            rows = windows.bind(relation);
            range = Iterables.getFirst(relation.ranges(), null);
        } else if (source.isA(SqlKind.QUERY)) {
            rows = queries.subquery(source);
        } else {
            throw Refusals.of(source);
        }
        return alias == null
                ? Scope.of(binding.dialect(), rows, range)
                : Scope.of(
                        binding.dialect(), rows.renamed(columnNames, alias), new Scope.Range(null, alias.getSimple()));
    }
}
