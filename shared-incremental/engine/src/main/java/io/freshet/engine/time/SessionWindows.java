package io.freshet.engine.time;

import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * Gives each row its session: the run of its key's rows in which each is less than the gap after the one before. A session
 * ends one gap after its last row. The one argument is the time; a row with none stays, with no window.
 *
 * <p>A change costs the rows of the sessions that it touches, since their windows are in each of them.
 */
public record SessionWindows(long gap, Type type) implements OperatorSpec {
    @Override
    public List<Field> addedColumns() {
        return List.of(new Field("window_start", type), new Field("window_end", type));
    }

    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        return new Sessions(node.operand(0), gap, type, context, zone);
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return false;
    }

    @Override
    public boolean isByKey() {
        return true;
    }

    @Override
    public boolean isUnique(PlanNode.Operation node, BitSet known, BiPredicate<Integer, BitSet> inputs) {
        return inputs.test(0, known.get(0, node.inputs().get(0).types().size()));
    }

    @Override
    public String title(List<List<String>> arguments) {
        return "Session windows over " + arguments.get(0).get(0);
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "unbounded, every row";
    }
}
