package io.freshet.sql.bind;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.jspecify.annotations.Nullable;

/** Binds a SELECT over its FROM clause, as filter, aggregate, filter, projection and DISTINCT. */
final class SelectBinder {
    private final Binding binding;
    private final Scope scope;
    private final Aggregation aggregation;
    private final SelectList list;

    SelectBinder(Binding binding, Scope scope) {
        this.binding = binding;
        this.scope = scope;
        aggregation = new Aggregation(scope);
        list = new SelectList(binding.dialect());
    }

    Rows bind(SqlSelect select, SqlNodeList order) {
        if (!select.getWindowList().isEmpty()) {
            throw Errors.unsupported(select.getWindowList(), "WINDOW");
        }
        select.getSelectList().forEach(this::addItem);
        PlanNode node = scope.node();
        if (select.getWhere() != null) {
            node = new PlanNode.Filter(
                    node, new ExpressionBinder(binding, scope, "WHERE").condition(select.getWhere()));
        }
        if (select.getGroup() != null) {
            aggregation.require();
            select.getGroup().forEach(this::addKey);
        }
        return finish(node, select.getHaving(), select.isDistinct(), order);
    }

    /** {@code SELECT *}, in an order. */
    Rows everything(SqlNodeList order) {
        addItem(SqlIdentifier.star(order.getParserPosition()));
        return finish(scope.node(), null, false, order);
    }

    private Rows finish(PlanNode input, @Nullable SqlNode having, boolean distinct, SqlNodeList order) {
        Expression condition = null;
        if (having != null) {
            aggregation.require();
            condition = aggregation.regroup(expressions("HAVING").condition(having), having);
        }
        List<SelectList.Item> outputs = new ArrayList<>(list.items());
        List<SortKey> keys = new OrderBinder(binding).keys(order, list, expressions("ORDER BY"), outputs);
        if (distinct && outputs.size() > list.items().size()) {
            throw Errors.invalid(
                    outputs.get(list.items().size()).place(),
                    "with SELECT DISTINCT, ORDER BY can use only what is selected");
        }
        PlanNode node = aggregation.apply(input);
        if (condition != null) {
            node = new PlanNode.Filter(node, condition);
        }
        node = Steps.project(
                node,
                outputs.stream()
                        .map(item -> aggregation.regroup(item.value().expression(), item.place()))
                        .toList());
        return new Rows(
                        distinct ? Steps.distinct(node) : node,
                        list.schema(),
                        list.untyped(),
                        new Rows.Order(keys, 0, null, null))
                .detailed(
                        list.items().stream().map(item -> item.value().detail()).toList());
    }

    private void addItem(SqlNode item) {
        if (item instanceof SqlIdentifier star && star.isStar()) {
            scope.expand(star).forEach(entry -> list.add(entry.name(), entry.term(), star));
        } else if (item instanceof SqlCall call && call.getKind() == SqlKind.AS) {
            list.add(
                    call.<SqlIdentifier>operand(1).getSimple(),
                    expressions("SELECT").bind(call.operand(0)),
                    item);
        } else {
            Term value = expressions("SELECT").bind(item);
            list.add(binding.dialect().columnName(item, list.items().size()), value, item);
        }
    }

    /** A bare name is a column of the input before it is one of the result. */
    private void addKey(SqlNode key) {
        if (key instanceof SqlNodeList group) {
            group.forEach(this::addKey);
        } else if (key.getKind() == SqlKind.ROW) {
            ((SqlCall) key).getOperandList().forEach(this::addKey);
        } else {
            boolean ofInput = key instanceof SqlIdentifier name
                    && name.isSimple()
                    && !scope.named(name.getSimple()).isEmpty();
            SelectList.Item item = ofInput ? null : list.referredToBy(key, "GROUP BY");
            Term value = item != null ? item.value() : new ExpressionBinder(binding, scope, "GROUP BY").bind(key);
            aggregation.addKey(value.expression(), key);
        }
    }

    private ExpressionBinder expressions(String clause) {
        return new ExpressionBinder(
                binding, scope, clause, aggregation, binding.dialect().reusesAliases() ? list : null);
    }
}
