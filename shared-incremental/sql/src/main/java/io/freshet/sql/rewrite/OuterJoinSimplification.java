package io.freshet.sql.rewrite;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.Filter;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.JoinSide;
import io.freshet.engine.plan.PlanNode.Project;
import io.freshet.engine.plan.PlanNode.Union;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Makes an optional side required where a filter or a later join would drop every row in which that side is NULL. A full
 * join so becomes left, right or inner.
 */
final class OuterJoinSimplification {
    /** What the operators above a node do with its rows. */
    private interface Reader {
        /** Whether a row in which these columns are NULL has no effect on the query's result. */
        boolean ignores(BitSet nulls);
    }

    private static final Reader KEEPS_ALL = nulls -> false;

    private OuterJoinSimplification() {}

    static PlanNode apply(PlanNode root) {
        return rewrite(root, KEEPS_ALL);
    }

    private static PlanNode rewrite(PlanNode node, Reader above) {
        if (node instanceof Join join) {
            return rewriteJoin(join, above);
        }
        Reader reader = asReader(node, above);
        return Nodes.mapInputs(node, input -> rewrite(input, reader));
    }

    private static Reader asReader(PlanNode node, Reader above) {
        if (node instanceof Filter filter) {
            return nulls -> NullRejection.rejects(filter.condition(), nulls) || above.ignores(nulls);
        }
        if (node instanceof Project project) {
            List<Expression> outputs = project.expressions();
            return nulls ->
                    above.ignores(where(outputs.size(), column -> NullRejection.isNull(outputs.get(column), nulls)));
        }
        if (node instanceof Aggregate aggregate) {
            List<Integer> key = aggregate.key();
            return nulls -> above.ignores(where(key.size(), column -> nulls.get(key.get(column))));
        }
        return node instanceof Union ? above : KEEPS_ALL;
    }

    private static PlanNode rewriteJoin(Join join, Reader above) {
        int[] offsets = Nodes.offsets(join.sides());
        boolean[] optional = new boolean[2];
        for (int side = 0; side < 2; side++) {
            BitSet padding = new BitSet();
            padding.set(offsets[side], offsets[side + 1]);
            optional[side] = join.sides().get(side).optional() && !above.ignores(padding);
        }
        List<JoinSide> sides = new ArrayList<>();
        for (int side = 0; side < 2; side++) {
            int offset = offsets[side];
            // Next to an optional side, a row stays whether or not it meets the condition.
            Expression condition = optional[1 - side] ? null : join.condition();
            Reader reader = nulls -> {
                BitSet shifted = new BitSet();
                nulls.stream().forEach(column -> shifted.set(offset + column));
                return (condition != null && NullRejection.rejects(condition, shifted)) || above.ignores(shifted);
            };
            sides.add(new JoinSide(rewrite(join.sides().get(side).input(), reader), List.of(), optional[side], false));
        }
        return new Join(join.id(), sides, join.condition(), join.outputs());
    }

    private static BitSet where(int size, IntPredicate test) {
        BitSet bits = new BitSet();
        IntStream.range(0, size).filter(test).forEach(bits::set);
        return bits;
    }
}
