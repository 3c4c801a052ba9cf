package io.freshet.sql.rewrite;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.plan.Bound;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.time.Threshold;
import io.freshet.sql.Relations;
import java.time.ZoneId;
import java.util.List;
import java.util.SortedMap;

/** EMIT ON WINDOW CLOSE: holds rows back at the last operators whose results a watermark bounds. */
final class WindowClosing {
    private WindowClosing() {}

    static PlanNode apply(PlanNode root, Relations relations, ZoneId zone) {
        PlanNode closed = close(root, new Watermarks(relations, zone));
        if (closed.equals(root) || !AppendOnly.holds(Labelling.apply(closed, relations), relations)) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "EMIT ON WINDOW CLOSE needs rows that a WATERMARK makes final; group or partition by a window over a column that has one");
        }
        return closed;
    }

    private static PlanNode close(PlanNode node, Watermarks watermarks) {
        SortedMap<Integer, Bound> bounds = watermarks.of(node);
        if (bounds.isEmpty()) {
            return Nodes.mapInputs(node, input -> close(input, watermarks));
        }
        List<Integer> time = List.of(Iterables.getFirst(
                Maps.filterValues(bounds, bound -> Watermarks.windowOf(bound) != null)
                        .keySet(),
                bounds.firstKey()));
        return new PlanNode.Operation(
                new Threshold(Threshold.Mode.CLOSE, null), new PlanNode.Operand(node, time, time, true));
    }
}
