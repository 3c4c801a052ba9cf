package io.freshet.engine.window;

/** An edge a number of rows from the current one. {@link Run#FAR} either way is unbounded. */
record RowsBound(long offset) implements Bound {
    @Override
    public long locate(Run run, long position, boolean end, long near) {
        return run.clamp(position + offset + (end ? 1 : 0));
    }

    @Override
    public int compare(Run run, long position, Row mark, int leaning) {
        return Math.abs(offset) < Run.FAR && run.has(position + offset)
                ? run.compare(position + offset, mark)
                : Long.signum(offset);
    }

    @Override
    public boolean isSteady() {
        return true;
    }
}
