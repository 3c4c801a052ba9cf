package io.freshet.runtime;

import java.util.List;

/** One input of a simulated pipeline, which remembers every version that it has had. All its relations have columns k and v. */
interface Inflow {
    record Row(long k, long v) {
        @Override
        public String toString() {
            return k + " " + v;
        }
    }

    List<String> definitions();

    List<String> relations();

    /** Makes the smallest change there is: one row, or one transaction. */
    void change();

    /** The number of changes so far. */
    int version();

    List<Row> rows(String relation, int version);
}
