package io.freshet.sql.bind;

import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import java.util.ArrayList;
import java.util.List;

/** A node's columns, and after them whatever else an operator needs as a column. */
final class Columns {
    private final PlanNode input;
    private final List<Expression> all;

    Columns(PlanNode input) {
        this.input = input;
        all = new ArrayList<>(Steps.columns(input.types()));
    }

    int place(Expression value) {
        if (!all.contains(value)) {
            all.add(value);
        }
        return all.indexOf(value);
    }

    PlanNode node() {
        return Steps.project(input, List.copyOf(all));
    }
}
