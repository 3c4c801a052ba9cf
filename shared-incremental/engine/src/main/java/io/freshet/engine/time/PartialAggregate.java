package io.freshet.engine.time;

import com.google.common.collect.Lists;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The first phase of an aggregate over an append-only input. Each partition combines the rows that it has in a step, and
 * keeps nothing. A group may leave as any number of rows, each with its key and the calls' results for some of its rows.
 *
 * @param types those of the operand's arguments, among which {@code key} and {@code calls} name their columns
 * @param calls counts, exact sums, and functions such as MIN, whose result for one row is its value
 * @param timed whether the first argument is a time. A row that is below its watermark is never combined, so that
 *     whichever operator drops it reports it by itself
 */
public record PartialAggregate(List<Type> types, List<Integer> key, List<AggregateCall> calls, boolean timed)
        implements OperatorSpec {
    /** A partial call's result for a single row, whose columns are these. */
    public static Expression ofOneRow(AggregateCall call, List<Expression> columns) {
        List<Expression> tests = new ArrayList<>();
        Stream.ofNullable(call.filter()).map(columns::get).forEach(tests::add);
        Expression value;
        if (call.function().equals("count")) {
            call.arguments()
                    .forEach(column ->
                            tests.add(new Expression.Call("is_not_null", List.of(columns.get(column)), Type.BOOLEAN)));
            value = new Expression.Literal("1", Type.BIGINT);
        } else {
            value = Functions.cast(columns.get(call.arguments().get(0)), call.type());
        }
        for (Expression test : tests) {
            value = new Expression.Call(
                    "case", List.of(test, value, new Expression.Literal(null, call.type())), call.type());
        }
        return value;
    }

    @Override
    public List<Field> addedColumns() {
        return names(Lists.transform(types, type -> "column"));
    }

    /** The argument of which a result column only ever holds values from the same step, if there is one. */
    public Optional<Integer> sourceOf(int column) {
        if (column < key.size()) {
            return Optional.of(key.get(column));
        }
        AggregateCall call = calls.get(column - key.size());
        return call.function().equals("min") ? Optional.of(call.arguments().get(0)) : Optional.empty();
    }

    /** Its columns, given the names of the arguments. */
    public List<Field> names(List<String> arguments) {
        return Stream.concat(
                        key.stream().map(column -> new Field(arguments.get(column), types.get(column))),
                        calls.stream().map(call -> new Field(call.text(arguments), call.type())))
                .toList();
    }

    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        return new Combiner(this, node.operand(0).arguments(), context, zone);
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return true;
    }

    @Override
    public boolean isLocal() {
        return true;
    }

    @Override
    public String title(List<List<String>> arguments) {
        List<String> names = Lists.transform(names(arguments.get(0)), Field::name);
        return "Combine" + (calls.isEmpty() ? "" : " " + String.join(", ", names.subList(key.size(), names.size())))
                + (key.isEmpty() ? "" : " by (" + String.join(", ", names.subList(0, key.size())) + ")");
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "none";
    }
}
