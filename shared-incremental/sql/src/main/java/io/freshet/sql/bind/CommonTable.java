package io.freshet.sql.bind;

import io.freshet.sql.syntax.Errors;
import org.apache.calcite.sql.SqlNode;

/** A WITH query. It is bound once, and each use of it repeats its plan. */
final class CommonTable {
    private final Rows rows;
    private final boolean random;
    private boolean used;

    CommonTable(Rows rows, boolean random) {
        this.rows = rows;
        this.random = random;
    }

    Rows use(SqlNode place, Binding binding) {
        if (random) {
            if (used) {
                throw Errors.unsupported(place, "a second use of a WITH query that calls random()");
            }
            binding.countRandomCall();
        }
        used = true;
        return rows;
    }
}
