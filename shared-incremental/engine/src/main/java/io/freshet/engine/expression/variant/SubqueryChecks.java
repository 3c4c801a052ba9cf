package io.freshet.engine.expression.variant;

import io.freshet.engine.expression.Failures;
import io.freshet.engine.expression.Kernels;
import io.freshet.engine.expression.Overload;
import java.util.List;

/** What the plans of subqueries test at run time. */
final class SubqueryChecks {
    private SubqueryChecks() {}

    static List<Overload> functions() {
        return List.of(Overload.variant(
                "subquery.single",
                site -> Kernels.longs((in, row) -> {
                    if (in.longs(0)[row] > 1) {
                        throw Failures.invalid("more than one row returned by a subquery used as an expression");
                    }
                    return 1;
                })));
    }
}
