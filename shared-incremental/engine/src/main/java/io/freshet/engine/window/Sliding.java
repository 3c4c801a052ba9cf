package io.freshet.engine.window;

import io.freshet.engine.data.ColumnBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A fold over a frame that moves with the row. If the frame starts at the partition's start, the fold is the carry.
 * Otherwise a sweep begins by reading the frame.
 */
final class Sliding implements Track {
    private final Fold fold;
    private final Bound start;
    private final Bound end;
    private final boolean excluding;
    private final boolean growing;
    private final boolean carried;
    private long from;
    private long to;
    private long located;

    Sliding(Fold fold, Bound start, Bound end, boolean excluding) {
        this.fold = fold;
        this.start = start;
        this.end = end;
        this.excluding = excluding;
        growing = start.equals(new RowsBound(-Run.FAR)) && end.isSteady();
        carried = growing && fold.keeping() == Fold.Keeping.CARRY;
    }

    @Override
    public boolean seesAhead(Run run, long position, Row mark) {
        return end.compare(run, position, mark, 1) >= 0;
    }

    @Override
    public boolean seesBehind(Run run, long position, Row mark) {
        return (carried ? end : start).compare(run, position, mark, -1) <= 0;
    }

    @Override
    public void start(Partition partition, Run run, long position, byte @Nullable [] carry) {
        fold.load(partition, carried ? carry : null, growing);
        from = carried ? -Run.FAR : position;
        to = carried && carry != null ? end.locate(run, position - 1, true, position) : position;
        located = to;
    }

    @Override
    public byte[] next(Run run, long position, ColumnBuilder results) {
        long newFrom = carried ? from : start.locate(run, position, false, from);
        located = end.locate(run, position, true, located);
        long newTo = Math.max(newFrom, located);
        add(run, newFrom, Math.min(newTo, from), 1);
        add(run, Math.max(newFrom, to), newTo, 1);
        add(run, from, Math.min(to, newFrom), -1);
        add(run, Math.max(from, newTo), to, -1);
        from = newFrom;
        to = newTo;
        fold.appendResult(run.at(position), position, excluding && from <= position && position < to, results);
        return carried ? fold.save() : Strings.EMPTY;
    }

    @Override
    public void finish(Run run) {
        if (fold.keeping() == Fold.Keeping.TABLES) {
            add(run, from, to, -1);
        }
    }

    private void add(Run run, long first, long past, int sign) {
        for (long position = first; position < past; position++) {
            fold.add(run.at(position), position, sign);
        }
    }
}
