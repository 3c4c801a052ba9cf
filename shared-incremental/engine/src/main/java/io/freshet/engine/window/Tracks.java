package io.freshet.engine.window;

import io.freshet.engine.plan.SortKey;
import io.freshet.engine.state.StateStore;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.List;

/** Chooses how each call is computed, and in which direction. */
final class Tracks {
    private static final SortKey BY_VALUE = new SortKey(0, false, false);

    private final Bounds bounds;
    private final List<Type> types;
    private final StateStore state;

    /** A track, and 1 if it is swept forward or -1 if backward. */
    record Directed(Track track, int direction) {}

    Tracks(List<SortKey> order, List<Type> types, StateStore state, ZoneId zone) {

        this.types = types;
        this.state = state;
        bounds = new Bounds(order, types, zone);
    }

    Directed of(WindowCall call, String name) {
        return switch (call.function()) {
            case "row_number" -> new Directed(new Ranking(Ranking.Count.ROWS), 1);
            case "rank" -> new Directed(new Ranking(Ranking.Count.RANK), 1);
            case "dense_rank" -> new Directed(new Ranking(Ranking.Count.DENSE_RANK), 1);
            case "percent_rank" -> new Directed(new Share(Share.Form.PERCENT_RANK, 0), 1);
            case "cume_dist" -> new Directed(new Share(Share.Form.CUME_DIST, 0), 1);
            case "ntile" ->
                new Directed(
                        call.constant() <= Tiles.MOST
                                ? new Tiles((int) call.constant())
                                : new Share(Share.Form.NTILE, call.constant()),
                        1);
            case "lag" -> neighbour(call, -1);
            case "lead" -> neighbour(call, 1);
            default -> framed(call, name);
        };
    }

    private Directed neighbour(WindowCall call, int sign) {
        long offset = sign * Math.max(-Run.FAR, Math.min(Run.FAR, call.constant()));
        if (!call.ignoreNulls() || offset == 0) {
            return new Directed(new Neighbour(call.arguments(), offset), 1);
        }
        Selection nearest = Selection.byPosition(call, types, -1, Math.abs(offset), false);
        return new Directed(
                new Sliding(nearest, new RowsBound(-Run.FAR), new RowsBound(-1), false), offset < 0 ? 1 : -1);
    }

    private Directed framed(WindowCall call, String name) {
        Frame frame = call.frame();
        boolean excluding = frame.excludeCurrentRow();
        boolean fromStart = bounds.isUnbounded(frame, frame.start());
        boolean toEnd = bounds.isUnbounded(frame, frame.end());
        boolean listing = Listing.computes(call);
        int direction = toEnd && !fromStart && !listing ? -1 : 1;
        Fold fold = listing ? new Listing(call) : fold(call, direction, name);
        if (fromStart && toEnd && !listing) {
            Fold whole = fold instanceof Selection selection
                    ? new IndexedSelection(selection, state.orderedMap(name + ".candidates"))
                    : fold;
            return new Directed(new WholePartition(whole, call.type(), excluding), 1);
        }
        return new Directed(
                new Sliding(
                        fold,
                        bounds.of(frame, direction > 0 ? frame.start() : frame.end(), direction, -1),
                        bounds.of(frame, direction > 0 ? frame.end() : frame.start(), direction, 1),
                        excluding),
                direction);
    }

    private Fold byKey(WindowCall call, boolean greatest, List<Integer> required) {
        return Selection.bySize(call, types, List.of(new SortKey(1, greatest, false), BY_VALUE), required, 1);
    }

    private Fold fold(WindowCall call, int direction, String name) {
        boolean excluding = call.frame().excludeCurrentRow();
        return switch (call.function()) {
            case "first_value" -> Selection.byPosition(call, types, direction, 1, excluding);
            case "nth_value" -> Selection.byPosition(call, types, direction, call.constant(), excluding);
            case "last_value" -> Selection.byPosition(call, types, -direction, 1, excluding);
            case "min", "bool_and", "every", "any_value" ->
                Selection.bySize(call, types, List.of(BY_VALUE), List.of(0), 1);
            case "max", "bool_or" -> Selection.bySize(call, types, List.of(BY_VALUE), List.of(0), -1);
            case "min_by" -> byKey(call, false, List.of(1));
            case "max_by" -> byKey(call, true, List.of(1));
            case "arg_min" -> byKey(call, false, List.of(0, 1));
            case "arg_max" -> byKey(call, true, List.of(0, 1));
            default -> new Accumulation(call, types, state, name);
        };
    }
}
