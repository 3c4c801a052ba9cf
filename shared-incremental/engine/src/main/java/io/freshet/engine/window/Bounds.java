package io.freshet.engine.window;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.IntervalShift;
import io.freshet.engine.window.Frame.Edge;
import io.freshet.engine.window.Frame.Side;
import java.time.ZoneId;
import java.util.List;

/** Makes the bounds of frames in one window, and refuses those that make no sense there. */
record Bounds(List<SortKey> order, List<Type> types, ZoneId zone) {
    boolean isUnbounded(Frame frame, Edge edge) {
        return edge.side() == Side.UNBOUNDED || (frame.range() && order.isEmpty() && edge.side() == Side.CURRENT_ROW);
    }

    /** The edge that a sweep in this direction meets first (-1) or last (1). */
    Bound of(Frame frame, Edge edge, int direction, int end) {
        if (isUnbounded(frame, edge)) {
            return new RowsBound(end * Run.FAR);
        }
        if (edge.side() == Side.CURRENT_ROW) {
            return frame.range() ? new RangeBound(0, 1, null) : new RowsBound(0);
        }
        int sign = edge.side() == Side.FOLLOWING ? 1 : -1;
        Object offset = offset(edge);
        if (!frame.range()) {
            if (!(offset instanceof Long rows)) {
                throw new FreshetException(
                        ErrorCode.INVALID_STATEMENT, "the offset of a ROWS frame must be an integer");
            }
            return new RowsBound(Math.min(Run.FAR, rows) * direction * sign);
        }
        if (order.size() != 1) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT, "RANGE with an offset requires exactly one ORDER BY column");
        }
        SortKey key = order.get(0);
        int ascending = key.descending() ? -1 : 1;
        return new RangeBound(
                key.column(), ascending, Distance.of(types.get(key.column()), offset, sign * ascending, zone));
    }

    private Object offset(Edge edge) {
        Expression.Literal literal = edge.offset();
        Object value = literal == null
                ? null
                : JavaValues.get(
                        literal.type(),
                        Evaluator.compile(List.of(literal), zone)
                                .evaluate(Delta.inserts(1, List.of()), new SimpleStep(0, true, false).strictly())
                                .get(0),
                        0);
        if (value == null
                || (value instanceof Number number
                        && !(number.doubleValue() >= 0 && Double.isFinite(number.doubleValue())))
                || (value instanceof Interval interval && IntervalShift.length(interval) < 0)) {
            throw new FreshetException(
                    ErrorCode.INVALID_VALUE, "a frame's offset must be finite, and not NULL or negative");
        }
        return value;
    }
}
