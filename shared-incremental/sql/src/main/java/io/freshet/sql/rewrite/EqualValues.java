package io.freshet.sql.rewrite;

import io.freshet.engine.plan.Expression;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Classes of expressions that are equal to each other, in the order in which they were first named. */
final class EqualValues {
    private final List<Set<Expression>> classes = new ArrayList<>();

    void add(Expression left, Expression right) {
        Set<Expression> merged = null;
        for (Iterator<Set<Expression>> remaining = classes.iterator(); remaining.hasNext(); ) {
            Set<Expression> members = remaining.next();
            if (!members.contains(left) && !members.contains(right)) {
                continue;
            }
            if (merged == null) {
                merged = members;
            } else {
                merged.addAll(members);
                remaining.remove();
            }
        }
        if (merged == null) {
            merged = new LinkedHashSet<>();
            classes.add(merged);
        }
        merged.add(left);
        merged.add(right);
    }

    boolean implies(Equality equality) {
        return classes.stream()
                .anyMatch(members -> members.contains(equality.left()) && members.contains(equality.right()));
    }

    List<Set<Expression>> classes() {
        return Collections.unmodifiableList(classes);
    }
}
