package io.freshet.engine.expand;

import io.freshet.engine.data.ColumnBuilder;
import java.util.List;

/** Gives the results of one set-returning function for the rows of a delta. */
interface Generator {
    /** Goes to before the first result of a row. */
    void open(int row);

    boolean hasNext();

    /** Appends the next result, with one value for each of these builders. */
    void appendNext(List<ColumnBuilder> columns);
}
