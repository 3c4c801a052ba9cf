package io.freshet.engine.join;

import static io.freshet.engine.join.JoinLayout.bit;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.expression.Condition;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.state.StateBags;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Joins two inputs on a key and a further condition: their inner join on the key, filtered, and then the rows of an
 * outer side that the filter left without a match. A step costs its input plus the pairs with equal keys.
 *
 * <p>A pair is tested when it comes and again when it goes, on the same exact values. So a condition that fails, and
 * is therefore NULL, keeps the pair out both times.
 */
final class ResidualJoin implements Operator {
    private final MultiJoin pairs;
    private final Condition condition;
    private final List<Integer> outputs;
    private final List<UnmatchedRows> outerSides = new ArrayList<>();

    ResidualJoin(String name, JoinLayout layout, Expression condition, ZoneId zone, OperatorContext context) {
        // A side keeps its unmatched rows when the other is optional, and must then be able to look up their weights.
        long outer = (layout.isOptional(1) ? bit(0) : 0) | (layout.isOptional(0) ? bit(1) : 0);
        StateBags rows = context.state().bags(name + "-rows", 2, layout.unmergedSides() & ~outer);
        JoinLayout inner = layout.innerJoin();
        pairs = new MultiJoin(name, inner, rows, context);
        this.condition = Evaluator.predicate(overPairs(condition, inner), zone);
        outputs = layout.outputs().stream().map(inner.outputs()::indexOf).toList();
        for (int side = 0; side < 2; side++) {
            if ((outer & bit(side)) != 0) {
                StateBags matches = context.state().bags(name + "-matches", 2, 0);
                outerSides.add(new UnmatchedRows(layout, side, rows, matches, context.scratch()));
            }
        }
    }

    private static Expression overPairs(Expression expression, JoinLayout inner) {
        if (expression instanceof Expression.ColumnRef column) {
            return new Expression.ColumnRef(
                    inner.outputs().indexOf(inner.slots().get(column.index())), column.type());
        }
        if (expression instanceof Expression.Call call) {
            return new Expression.Call(
                    call.function(),
                    call.arguments().stream()
                            .map(argument -> overPairs(argument, inner))
                            .toList(),
                    call.type());
        }
        return expression;
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        List<DeltaStream> watched = new ArrayList<>(inputs);
        List<Supplier<DeltaStream>> passes = new ArrayList<>();
        passes.add(() -> pairs.step(step, watched).map(candidates -> match(candidates, step)));
        for (UnmatchedRows outer : outerSides) {
            watched.set(outer.index(), inputs.get(outer.index()).map(changes -> {
                outer.noteInput(changes);
                return changes;
            }));
            passes.add(outer::finishStep);
        }
        return Deltas.inTurn(passes);
    }

    private Delta match(Delta candidates, Step step) {
        Delta matched = condition.filter(candidates, step);
        outerSides.forEach(outer -> outer.notePairs(matched));
        return matched.withColumns(matched.columns(outputs));
    }

    @Override
    public void close() {
        pairs.close();
        outerSides.forEach(UnmatchedRows::close);
    }
}
