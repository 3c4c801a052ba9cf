package io.freshet.engine.expression;

import org.jspecify.annotations.Nullable;

/**
 * One overload of a function or operator. {@link Overload} makes one from two lambdas.
 *
 * <p>Stored plans name functions, so a name and its meaning for given argument types never change. A dialect that
 * means something else by a name adds a function of another name.
 */
public interface ScalarFunction {
    String name();

    /**
     * The types to which the operands would be converted, and the result's; null if the overload does not apply. The
     * caller checks that the conversions are implicit ones, and prefers the overload that needs the least.
     */
    @Nullable
    Signature resolve(Operands operands);

    /** A kernel for arguments that have the signature's types. It is used by one thread, and may keep scratch state. */
    Kernel bind(CallSite site);

    /** Whether any NULL argument makes the result NULL. The kernel then skips such rows. */
    default boolean isStrict() {
        return true;
    }

    /** Whether the result depends on nothing but the arguments and the plan's zone. */
    default boolean isDeterministic() {
        return true;
    }

    default Trend trend() {
        return Trend.UNKNOWN;
    }
}
