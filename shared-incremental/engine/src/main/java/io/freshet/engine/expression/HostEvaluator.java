package io.freshet.engine.expression;

import java.util.ServiceLoader;

/** Computes the calls that {@link HostFunctions} resolved. It is found by {@link ServiceLoader} wherever a plan runs. */
public interface HostEvaluator {
    /** The same as {@link HostFunctions#host}. */
    String host();

    /**
     * A kernel for one thread. Its arguments are the request's columns, NULLs included, and last the description. It must
     * give a row the same value every time, since taking the row away computes it again.
     */
    Kernel compile(String description, CallSite site);

    /** Whether this process can evaluate a host's functions. */
    static boolean isAvailable(String host) {
        return HostCalls.evaluator(host).isPresent();
    }
}
