package io.freshet.engine.expression;

import io.freshet.engine.type.Type;
import java.util.List;

/** How a planner hands its host a call that the library lacks, or that it would not answer exactly as the host does. */
public interface HostFunctions {
    /**
     * One call.
     *
     * @param name the function or operator, for messages
     * @param sql an expression in the host's SQL over the columns {@code c0}, {@code c1} and so on, with its constants written out
     */
    record Request(String name, String sql, List<Type> columns) {}

    /**
     * The host's answer.
     *
     * @param description stored with the plan; all that a {@link HostEvaluator} needs, the session's settings included
     */
    record Resolved(Type result, String description) {}

    /** The host's name as messages give it, such as {@code Spark}. It holds no dot. */
    String host();

    /**
     * Types a call.
     *
     * @throws FreshetException unless the call is valid, scalar and deterministic
     */
    Resolved resolve(Request request);
}
