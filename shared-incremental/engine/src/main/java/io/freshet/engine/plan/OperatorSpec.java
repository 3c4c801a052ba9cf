package io.freshet.engine.plan;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.type.Field;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * What a {@link PlanNode.Operation} does, in the terms that the optimizer needs. It names no input column: those are the
 * operands' keys and arguments, so that they can be renumbered.
 *
 * <p>An implementation is a record. Its class name and components are part of the stored format.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.CLASS, property = "operator")
public interface OperatorSpec extends Serializable {
    /** The result's columns after those of the operands that are passed on. */
    default List<Field> addedColumns() {
        return List.of();
    }

    /** What it computes on its rows. */
    default List<Expression> expressions() {
        return List.of();
    }

    Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone);

    /** Whether the result never loses a row. */
    boolean isAppendOnly(PlanNode.Operation node);

    /** Whether each result row follows from one input row, so that rows need no exchange. */
    default boolean isLocal() {
        return false;
    }

    /**
     * Whether a row affects only those with its key, and all state is stored under that key. A filter on the key may then
     * run first, and a key's state may be freed once a watermark has passed it.
     */
    default boolean isByKey() {
        return false;
    }

    /** Whether the result depends on the order in which rows arrive. */
    default boolean dependsOnOrder() {
        return false;
    }

    /**
     * Whether the values of these result columns identify a row. It may miss a key, but must invent none.
     *
     * @param inputs answers the same for an operand, by its number, and some of its own columns
     */
    default boolean isUnique(PlanNode.Operation node, BitSet known, BiPredicate<Integer, BitSet> inputs) {
        return false;
    }

    /** Its line in EXPLAIN, given the names of each operand's arguments. */
    String title(List<List<String>> arguments);

    /** What it keeps, starting with "none", "bounded" or "unbounded". */
    String state(PlanNode.Operation node);
}
