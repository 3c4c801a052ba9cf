package io.freshet.engine.window;

import io.freshet.engine.data.ColumnBuilder;
import java.util.List;

/** lag and lead that respect NULLs: the value a fixed number of rows away, or else the default. */
final class Neighbour implements Track {
    private final List<Integer> arguments;
    private final RowsBound bound;

    Neighbour(List<Integer> arguments, long offset) {
        this.arguments = arguments;
        bound = new RowsBound(offset);
    }

    @Override
    public boolean seesAhead(Run run, long position, Row mark) {
        return bound.offset() > 0 && bound.compare(run, position, mark, 1) >= 0;
    }

    @Override
    public boolean seesBehind(Run run, long position, Row mark) {
        return bound.offset() < 0 && bound.compare(run, position, mark, -1) <= 0;
    }

    @Override
    public byte[] next(Run run, long position, ColumnBuilder results) {
        boolean found = run.has(position + bound.offset());
        if (found || arguments.size() > 1) {
            Row row = run.at(found ? position + bound.offset() : position);
            results.appendFrom(row.argument(arguments.get(found ? 0 : 1)), row.index());
        } else {
            results.appendNull();
        }
        return Strings.EMPTY;
    }
}
