package io.freshet.engine.join;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * The sides of a join, and where its result's columns come from. A set of sides is a long with a bit for each.
 *
 * @param optional the sides for which a row of NULLs, their <em>padding</em>, stands in when they have no row
 * @param slots for each column in use, by its position among all the inputs' columns, where it is kept
 */
record JoinLayout(List<Side> sides, long optional, Map<Integer, Slot> slots, List<Slot> outputs) {
    /** A column of one side's narrow rows. */
    record Slot(int side, int position) {}

    static JoinLayout of(PlanNode.Join join) {
        TreeSet<Integer> used = new TreeSet<>(join.outputs());
        if (join.condition() != null) {
            addColumns(join.condition(), used);
        }
        List<Side> sides = new ArrayList<>();
        Map<Integer, Slot> slots = new HashMap<>();
        long optional = 0;
        int start = 0;
        for (PlanNode.JoinSide plan : join.sides()) {
            int end = start + plan.input().types().size();
            SortedSet<Integer> own = new TreeSet<>();
            for (int column : used.subSet(start, end)) {
                own.add(column - start);
            }
            Side side = new Side(plan, own);
            for (int column : own) {
                slots.put(start + column, new Slot(sides.size(), side.position(column)));
            }
            optional |= plan.optional() ? bit(sides.size()) : 0;
            sides.add(side);
            start = end;
        }
        return new JoinLayout(
                sides, optional, slots, join.outputs().stream().map(slots::get).toList());
    }

    private static void addColumns(Expression expression, Set<Integer> columns) {
        if (expression instanceof Expression.ColumnRef column) {
            columns.add(column.index());
        } else if (expression instanceof Expression.Call call) {
            call.arguments().forEach(argument -> addColumns(argument, columns));
        }
    }

    static long bit(int side) {
        return 1L << side;
    }

    Side side(int index) {
        return sides.get(index);
    }

    Type type(Slot slot) {
        return side(slot.side()).types().get(slot.position());
    }

    long all() {
        return -1L >>> (Long.SIZE - sides.size());
    }

    long required() {
        return all() & ~optional;
    }

    boolean isOptional(int side) {
        return (optional & bit(side)) != 0;
    }

    /** The sides whose equal rows are not worth merging: none is ever taken away, and they have columns to differ in. */
    long unmergedSides() {
        long unmerged = 0;
        for (int index = 0; index < sides.size(); index++) {
            unmerged |= side(index).appendOnly() && side(index).storesColumns() ? bit(index) : 0;
        }
        return unmerged;
    }

    /** The inner join of the same sides, whose result is their narrow rows, one after another. */
    JoinLayout innerJoin() {
        List<Slot> everything = new ArrayList<>();
        for (int index = 0; index < sides.size(); index++) {
            for (int position = 0; position < side(index).types().size(); position++) {
                everything.add(new Slot(index, position));
            }
        }
        return new JoinLayout(sides, 0, slots, everything);
    }
}
