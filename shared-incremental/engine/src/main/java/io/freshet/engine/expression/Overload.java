package io.freshet.engine.expression;

import io.freshet.engine.type.Type;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link ScalarFunction} made of a typing rule and a maker of kernels. */
public record Overload(
        String name,
        Typing typing,
        Function<CallSite, Kernel> binder,
        boolean isStrict,
        boolean isDeterministic,
        Trend trend)
        implements ScalarFunction {
    /** See {@link ScalarFunction#resolve}. */
    @FunctionalInterface
    public interface Typing {
        @Nullable
        Signature resolve(Operands operands);
    }

    /** A strict, deterministic function. */
    public static Overload of(String name, Typing typing, Function<CallSite, Kernel> binder) {
        return new Overload(name, typing, binder, true, true, Trend.UNKNOWN);
    }

    /** A strict, deterministic function of fixed types, whose kernel has no state. */
    public static Overload fixed(String name, Kernel kernel, Type result, Type... parameters) {
        return of(name, takes(result, parameters), site -> kernel);
    }

    /** A strict, deterministic function with a qualified name. Its caller types it, so no call resolves to it. */
    public static Overload variant(String name, Function<CallSite, Kernel> binder) {
        return of(name, operands -> null, binder);
    }

    /** The typing rule of one fixed signature. */
    public static Typing takes(Type result, Type... parameters) {
        Signature signature = Signature.of(result, parameters);
        return operands -> signature;
    }

    /** The same function, with a kernel that deals with NULL arguments itself. */
    public Overload seeingNulls() {
        return new Overload(name, typing, binder, false, isDeterministic, trend);
    }

    public Overload nonDeterministic() {
        return new Overload(name, typing, binder, isStrict, false, trend);
    }

    public Overload withTrend(Trend known) {
        return new Overload(name, typing, binder, isStrict, isDeterministic, known);
    }

    public Overload rising() {
        return withTrend(Trend.RISING);
    }

    public Overload named(String alias) {
        return new Overload(alias, typing, binder, isStrict, isDeterministic, trend);
    }

    @Override
    public @Nullable Signature resolve(Operands operands) {
        return typing.resolve(operands);
    }

    @Override
    public Kernel bind(CallSite site) {
        return binder.apply(site);
    }
}
