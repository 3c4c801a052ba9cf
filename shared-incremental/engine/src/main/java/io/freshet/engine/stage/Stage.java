package io.freshet.engine.stage;

import io.freshet.engine.operator.OperatorFactory;
import java.io.Serializable;
import java.util.List;

/**
 * An operator, and the routes that its output takes.
 *
 * @param owner the relation that the head's errors belong to
 * @param source whether the head only reads splits, so that a failed run leaves nothing to undo
 */
public record Stage(String id, String owner, boolean source, OperatorFactory head, int inputs, List<Route> routes)
        implements Serializable {}
