package io.freshet.engine.window;

import io.freshet.engine.plan.Expression;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a window call sees. A frame that ends before it starts is empty.
 *
 * @param range RANGE, as opposed to ROWS
 */
public record Frame(boolean range, Edge start, Edge end, boolean excludeCurrentRow) implements Serializable {
    /** The frame of a call that names none. Without ORDER BY, that is the whole partition. */
    public static final Frame DEFAULT = new Frame(true, Edge.UNBOUNDED, Edge.CURRENT_ROW, false);

    /** Where an edge is. UNBOUNDED is preceding for a start, and following for an end. */
    public enum Side {
        UNBOUNDED,
        PRECEDING,
        CURRENT_ROW,
        FOLLOWING
    }

    /**
     * One end of a frame.
     *
     * @param offset for PRECEDING and FOLLOWING, a constant that is not negative. For ROWS it is an integer. For RANGE there
     *     must be one ORDER BY column: a number, with an offset of any numeric type; or a date, time, timestamp or interval,
     *     with an INTERVAL.
     */
    public record Edge(Side side, Expression.@Nullable Literal offset) implements Serializable {
        public static final Edge UNBOUNDED = new Edge(Side.UNBOUNDED, null);
        public static final Edge CURRENT_ROW = new Edge(Side.CURRENT_ROW, null);
    }
}
