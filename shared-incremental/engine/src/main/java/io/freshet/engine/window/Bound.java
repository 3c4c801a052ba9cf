package io.freshet.engine.window;

/** One edge of a frame, in the direction of a sweep. */
sealed interface Bound permits RowsBound, RangeBound {
    /**
     * Where a row's frame starts, or the position after its end.
     *
     * @param near a position to search from
     */
    long locate(Run run, long position, boolean end, long near);

    /**
     * Whether a row's edge is before a mark (negative), on it, or beyond it.
     *
     * @param leaning 1 or -1: an edge that is not steady answers for the furthest that a nearby row's may be to that side
     */
    int compare(Run run, long position, Row mark, int leaning);

    /** Whether the edge never moves back from one row to the next. */
    boolean isSteady();
}
