package io.freshet.engine.window;

import org.jspecify.annotations.Nullable;

/**
 * An edge at the current row's peers, or at a distance from its value. The edge of a NULL is always at its peers.
 *
 * @param ascending 1 if the column rises in the window's order, and otherwise -1
 */
record RangeBound(int column, int ascending, @Nullable Distance distance) implements Bound {
    @Override
    public long locate(Run run, long position, boolean end, long near) {
        Row current = run.at(position);
        int threshold = end ? 1 : 0;
        long found = near;
        while (run.has(found - 1) && run.direction * side(run.at(found - 1), current, 0) >= threshold) {
            found--;
        }
        while (run.has(found) && run.direction * side(run.at(found), current, 0) < threshold) {
            found++;
        }
        return found;
    }

    @Override
    public int compare(Run run, long position, Row mark, int leaning) {
        return -run.direction * side(mark, run.at(position), leaning * run.direction);
    }

    @Override
    public boolean isSteady() {
        return distance == null || distance.isSteady();
    }

    /** Whether a row is before the current row's edge in the window's order (-1), on it, or after it (1). */
    private int side(Row row, Row current, int leaning) {
        if (distance == null
                || row.argument(column).isNull(row.index())
                || current.argument(column).isNull(current.index())) {
            return row.compareOrder(current);
        }
        return ascending
                * Integer.signum(distance.compare(
                        row.argument(column),
                        row.index(),
                        current.argument(column),
                        current.index(),
                        leaning * ascending));
    }
}
