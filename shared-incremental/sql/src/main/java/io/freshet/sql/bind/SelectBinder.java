package io.freshet.sql.bind;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.rank.TopN;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Mark;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.jspecify.annotations.Nullable;

/** Binds a SELECT over its FROM clause, as filter, aggregate, filter, windows, projection and DISTINCT. */
final class SelectBinder {
    private final Binding binding;
    private final Scope scope;
    private final Aggregation aggregation;
    private final SelectList list;
    private NamedWindows windows;

    SelectBinder(Binding binding, Scope scope) {
        this.binding = binding;
        this.scope = scope;
        aggregation = new Aggregation(binding, scope);
        list = new SelectList(binding.dialect());
        windows = new NamedWindows(binding.dialect(), List.of());
    }

    Rows bind(SqlSelect select, List<SqlNode> order) {
        windows = new NamedWindows(binding.dialect(), select.getWindowList());
        List<SqlNode> items = select.getSelectList();
        List<SqlNode> distinctOn = List.of();
        if (Mark.DISTINCT_ON.is(items.get(0))) {
            distinctOn = ((SqlCall) items.get(0)).getOperandList();
            if (distinctOn.isEmpty()) {
                throw Errors.at(items.get(0), ErrorCode.SYNTAX, "DISTINCT ON takes at least one expression");
            }
            items = items.subList(1, items.size());
        }
        items.forEach(this::addItem);
        PlanNode node = scope.node();
        if (select.getWhere() != null) {
            Expression condition = new ExpressionBinder(binding, scope, "WHERE").condition(select.getWhere());
            node = RowExtension.filter(binding, node, condition, "WHERE");
        }
        if (select.getGroup() != null) {
            aggregation.groupBy(new GroupingSets(this::addKey).of(select.getGroup()));
        }
        return finish(node, select.getHaving(), select.isDistinct(), distinctOn, order);
    }

    /** {@code SELECT *}, in an order. */
    Rows everything(List<SqlNode> order, SqlNode place) {
        addItem(SqlIdentifier.star(place.getParserPosition()));
        return finish(scope.node(), null, false, List.of(), order);
    }

    private Rows finish(
            PlanNode input, @Nullable SqlNode having, boolean distinct, List<SqlNode> distinctOn, List<SqlNode> order) {
        Expression condition = null;
        if (having != null) {
            aggregation.require();
            condition = expressions("HAVING").condition(having);
        }
        List<SelectList.Item> outputs = new ArrayList<>(list.items());
        OrderBinder ordering = new OrderBinder(binding);
        List<SortKey> keys = ordering.keys(order, list, expressions("ORDER BY"), outputs);
        List<Integer> firstOf = ordering.keys(distinctOn, list, expressions("DISTINCT ON"), outputs).stream()
                .map(SortKey::column)
                .distinct()
                .toList();
        if (distinct && outputs.size() > list.items().size()) {
            throw Errors.invalid(
                    outputs.get(list.items().size()).place(),
                    "with SELECT DISTINCT, ORDER BY can use only what is selected");
        }
        outputs.forEach(item -> aggregation.addDependentKeys(item.value().expression()));
        Optional.ofNullable(condition).ifPresent(aggregation::addDependentKeys);
        PlanNode node = aggregation.apply(input);
        if (having != null && condition != null) {
            node = RowExtension.filter(binding, node, aggregation.regroup(condition, having), "HAVING");
        }
        node = RowExtension.select(
                binding,
                node,
                outputs.stream()
                        .map(item -> aggregation.regroup(item.value().expression(), item.place()))
                        .toList());
        if (!firstOf.isEmpty()) {
            node = firstOfEach(node, firstOf, keys, distinctOn.get(0));
        }
        return new Rows(
                        distinct ? Steps.distinct(node) : node,
                        list.schema(),
                        list.untyped(),
                        new Rows.Order(keys, 0, null))
                .detailed(
                        list.items().stream().map(item -> item.value().detail()).toList());
    }

    private static PlanNode firstOfEach(PlanNode rows, List<Integer> group, List<SortKey> order, SqlNode place) {
        List<Integer> leading = order.stream()
                .map(SortKey::column)
                .distinct()
                .limit(group.size())
                .toList();
        if (!group.containsAll(leading)) {
            throw Errors.invalid(place, "the expressions of DISTINCT ON must come first in ORDER BY");
        }
        List<SortKey> within =
                order.stream().filter(key -> !group.contains(key.column())).toList();
        return Steps.top(rows, group, new Rows.Order(within, 0, 1L), TopN.Ranking.ROW_NUMBER);
    }

    private void addItem(SqlNode item) {
        if (item instanceof SqlIdentifier star && star.isStar()) {
            scope.expand(star).forEach(entry -> list.add(entry.name(), entry.term(), star));
        } else if (item instanceof SqlCall call && call.getKind() == SqlKind.AS) {
            list.add(
                    call.<SqlIdentifier>operand(1).getSimple(),
                    expressions("SELECT").bind(call.operand(0)),
                    item);
        } else if (binding.language().isSpark() && item instanceof SqlCall call && isGenerator(call)) {
            new SetFunctionBinder(binding, call)
                    .selected(
                            CallParts.of(call).name(binding.dialect()),
                            expressions("SELECT").bindAll(call.getOperandList()))
                    .forEach(column -> list.add(column.name(), column.value(), item));
        } else {
            Term value = expressions("SELECT").bind(item);
            list.add(binding.dialect().columnName(item, list.items().size()), value, item);
        }
    }

    private boolean isGenerator(SqlCall call) {
        return call.getOperator() instanceof SqlFunction
                && SetFunctionBinder.binds(binding, CallParts.of(call).name(binding.dialect()));
    }

    /** A bare name is a column of the input before it is one of the result. */
    private int addKey(SqlNode key) {
        boolean ofInput = key instanceof SqlIdentifier name
                && name.isSimple()
                && !scope.named(name.getSimple()).isEmpty();
        SelectList.Item item = ofInput ? null : list.referredToBy(key, "GROUP BY");
        Term value = item != null
                ? item.value()
                : new ExpressionBinder(binding, scope, "GROUP BY", null, aliases(), null).bind(key);
        return aggregation.addKey(value.expression(), key);
    }

    private @Nullable SelectList aliases() {
        return binding.dialect().reusesAliases() ? list : null;
    }

    private ExpressionBinder expressions(String clause) {
        return new ExpressionBinder(binding, scope, clause, aggregation, aliases(), windows);
    }
}
