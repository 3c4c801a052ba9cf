package io.freshet.engine.expression;

import io.freshet.engine.type.Type;
import java.util.Collections;
import java.util.List;

/** The types of one call's arguments and result. */
public record Signature(List<Type> parameters, Type result) {
    public Signature {
        parameters = List.copyOf(parameters);
    }

    public static Signature of(Type result, Type... parameters) {
        return new Signature(List.of(parameters), result);
    }

    /** A signature whose parameters all have one type. */
    public static Signature uniform(Type result, Type parameter, int count) {
        return new Signature(Collections.nCopies(count, parameter), result);
    }
}
