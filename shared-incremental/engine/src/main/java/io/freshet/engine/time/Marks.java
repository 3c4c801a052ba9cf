package io.freshet.engine.time;

import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.Bound;
import java.io.Serializable;
import java.util.List;

/**
 * An operator's bounds, which never fall. What lay below one {@code before} this step has been closed or freed, so a row
 * there is late. What lies below it {@code now} is closed or freed in this step.
 */
public record Marks(List<Long> before, List<Long> now) implements Serializable {
    private static final Marks UNTIMED = new Marks(List.of(), List.of());

    static Marks of(Step step) {
        return step.command() instanceof Marks marks ? marks : UNTIMED;
    }

    long before(int bound) {
        return bound < before.size() ? before.get(bound) : Bound.NONE;
    }

    long now(int bound) {
        return bound < now.size() ? now.get(bound) : Bound.NONE;
    }

    boolean isTimed() {
        return !now.isEmpty();
    }
}
