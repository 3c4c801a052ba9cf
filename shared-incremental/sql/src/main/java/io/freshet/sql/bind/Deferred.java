package io.freshet.sql.bind;

import io.freshet.engine.expand.SetFunction;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.window.WindowCall;
import java.util.List;

/**
 * A value that takes an operator to compute. While its clause is bound it stands as a call, whose arguments are all that it
 * reads of the row, so it is grouped and renumbered like any other. {@link RowExtension} then adds the operator.
 */
sealed interface Deferred {
    /** What it is called in a refusal. */
    String title();

    /** The arguments are the values of the parameters with these indexes. */
    record Subquery(PlanNode plan, List<Integer> parameters, boolean exists) implements Deferred {
        @Override
        public String title() {
            return "a subquery";
        }
    }

    /** The call, the partition and the order name positions among the arguments. */
    record Window(WindowCall call, List<Integer> partition, List<SortKey> order) implements Deferred {
        @Override
        public String title() {
            return "a window function";
        }
    }

    /** One column of a function's rows. */
    record SetColumn(SetFunction function, boolean outer, int column) implements Deferred {
        static final int ORDINALITY = -1;

        @Override
        public String title() {
            return "a set-returning function";
        }
    }

    /** A bit for each argument, which is set where the grouping set lacks it. */
    record GroupingMask() implements Deferred {
        @Override
        public String title() {
            return "grouping()";
        }
    }
}
