package io.freshet.engine.expression;

import io.freshet.engine.data.Column;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** What is known of a call before any row is seen. */
public final class CallSite {
    private final List<Type> parameters;
    private final Type result;
    private final IntFunction<@Nullable Column> constants;
    private final ZoneId zone;

    CallSite(List<Type> parameters, Type result, IntFunction<@Nullable Column> constants, ZoneId zone) {
        this.parameters = parameters;
        this.result = result;
        this.constants = constants;
        this.zone = zone;
    }

    public List<Type> parameters() {
        return parameters;
    }

    public Type parameter(int index) {
        return parameters.get(index);
    }

    public Type result() {
        return result;
    }

    /** The plan's zone. */
    public ZoneId zone() {
        return zone;
    }

    /** The argument as a column of one row, if it is the same for all rows. */
    public @Nullable Column constant(int index) {
        return constants.apply(index);
    }
}
