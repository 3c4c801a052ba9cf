package io.freshet.engine.plan;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What in a plan depends on the passing of time.
 *
 * @param operators by operator id
 * @param columns by result column, its watermark: no change that is not late will have a lower value there
 */
public record Schedule(Map<Integer, Timing> operators, Map<Integer, Bound> columns) implements Serializable {
    public static final Schedule NONE = new Schedule(Map.of(), Map.of());

    /**
     * The bounds that one operator is told in each step.
     *
     * @param expiringKey if present, the operator knows nothing of time, and a key's state is freed for it once the only
     *     bound has passed this part of the key
     */
    public record Timing(List<Bound> bounds, @Nullable Integer expiringKey) implements Serializable {}

    public Set<Bound.Leaf> leaves() {
        return Stream.concat(
                        operators.values().stream().flatMap(timing -> timing.bounds().stream()),
                        columns.values().stream())
                .flatMap(Bound::leaves)
                .collect(Collectors.toSet());
    }
}
