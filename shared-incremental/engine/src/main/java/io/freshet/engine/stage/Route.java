package io.freshet.engine.stage;

import io.freshet.engine.plan.Expression;
import java.io.Serializable;
import java.util.List;

/**
 * The way from a stage's head to a channel, through filters and projections.
 *
 * @param owner the relation whose query this is a part of
 */
public record Route(String owner, String timeZone, List<Transform> transforms, Channel channel)
        implements Serializable {
    /** A stateless step of a route. */
    public sealed interface Transform extends Serializable {}

    /** Keeps the rows that meet a condition. */
    public record Keep(Expression condition) implements Transform {}

    /** Replaces the columns. */
    public record Compute(List<Expression> expressions) implements Transform {}
}
