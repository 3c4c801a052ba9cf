package io.freshet.sql.bind;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.Spelling;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.statement.Statement;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDelete;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlUpdate;
import org.jspecify.annotations.Nullable;

/** Binds INSERT, UPDATE and DELETE of one table. */
final class ChangeBinder {
    private final Binding binding;
    private final RelationInfo table;
    private final Schema columns;

    ChangeBinder(Binding binding, RelationInfo table) {
        this.binding = binding;
        this.table = table;
        columns = table.columns();
    }

    /** The rows to insert, in the table's columns. Those that are given no value are NULL. */
    Rows insert(Statement.Insert insert) {
        SqlNode query = insert.query().syntax();
        List<Integer> targets;
        Rows source;
        if (query.getKind() == SqlKind.VALUES) {
            targets = targets(insert, ValuesBinder.width((SqlCall) query));
            source = new ValuesBinder(binding).bind((SqlCall) query, columns.select(targets));
        } else {
            source = new QueryBinder(binding).bind(query);
            targets = targets(insert, source.schema().size());
        }
        List<Expression> values =
                new ArrayList<>(Lists.transform(columns.types(), type -> new Expression.Literal(null, type)));
        for (int index = 0; index < targets.size(); index++) {
            values.set(
                    targets.get(index), binding.assign(source.column(index), columns.field(targets.get(index)), query));
        }
        // The order is by the values as the query gives them, which their conversion may not keep.
        Rows.Order order = source.order();
        List<Type> sourceTypes = source.node().types();
        List<SortKey> keys = new ArrayList<>();
        for (SortKey key : order.keys()) {
            keys.add(new SortKey(values.size(), key.descending(), key.nullsFirst()));
            values.add(new Expression.ColumnRef(key.column(), sourceTypes.get(key.column())));
        }
        return new Rows(Steps.project(source.node(), values), columns)
                .ordered(new Rows.Order(keys, order.offset(), order.limit()));
    }

    /** Each row that matches: its old columns, and then its new ones. */
    Rows update(SqlUpdate update) {
        Scope scope = scope(update.getAlias());
        ExpressionBinder expressions = new ExpressionBinder(binding, scope, "UPDATE");
        List<Expression> values = new ArrayList<>(Steps.columns(columns.types()));
        values.addAll(List.copyOf(values));
        List<Integer> targets = positions(update.getTargetColumnList());
        for (int index = 0; index < targets.size(); index++) {
            SqlNode value = update.getSourceExpressionList().get(index);
            values.set(
                    columns.size() + targets.get(index),
                    binding.assign(expressions.assigned(value), columns.field(targets.get(index)), value));
        }
        Schema both = new Schema(ImmutableList.copyOf(Iterables.concat(columns.fields(), columns.fields())));
        return new Rows(RowExtension.project(binding, matching(scope, update.getCondition()), values, "UPDATE"), both);
    }

    /** Each row that matches. */
    Rows delete(SqlDelete delete) {
        return new Rows(matching(scope(delete.getAlias()), delete.getCondition()), columns);
    }

    private Scope scope(@Nullable SqlIdentifier alias) {
        Scope.Range range = alias == null
                ? new Scope.Range(table.schema(), table.name())
                : new Scope.Range(null, alias.getSimple());
        return Scope.of(binding.dialect(), new Rows(Steps.scan(table), columns), range);
    }

    private PlanNode matching(Scope scope, @Nullable SqlNode condition) {
        return condition == null
                ? scope.node()
                : RowExtension.filter(
                        binding,
                        scope.node(),
                        new ExpressionBinder(binding, scope, "WHERE").condition(condition),
                        "WHERE");
    }

    /** Without a list, the values go to the leading columns. */
    private List<Integer> targets(Statement.Insert insert, int values) {
        boolean listed = !insert.columnList().isEmpty();
        List<Integer> targets = listed
                ? positions(insert.columnList())
                : IntStream.range(0, Math.min(values, columns.size())).boxed().toList();
        if (targets.size() != values) {
            throw Errors.invalid(
                    insert.query().syntax(),
                    "INSERT has %s values than columns: %d for %d"
                            .formatted(values > targets.size() ? "more" : "fewer", values, targets.size()));
        }
        return targets;
    }

    private List<Integer> positions(SqlNodeList names) {
        List<String> known =
                columns.names().stream().map(binding.dialect()::fold).toList();
        Set<Integer> positions = new LinkedHashSet<>();
        for (SqlNode node : names) {
            String name = ((SqlIdentifier) node).getSimple();
            int position = known.indexOf(binding.dialect().fold(name));
            if (position < 0) {
                throw Errors.at(
                        node,
                        ErrorCode.NOT_FOUND,
                        "column \"%s\" does not exist in \"%s\"%s"
                                .formatted(name, table.name(), Spelling.hint(name, columns.names())));
            }
            if (!positions.add(position)) {
                throw Errors.invalid(node, "column \"" + name + "\" is given more than once");
            }
        }
        return List.copyOf(positions);
    }
}
