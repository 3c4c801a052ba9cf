package io.freshet.testing;

import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.opentest4j.TestAbortedException;

/** Starts one service once: from a local binary, else in a container. One that is there but broken fails the test. */
final class Provider<T> {
    private static final String MODE = "FRESHET_TEST_SERVICES";

    private final String name;
    private final Policy policy;
    private final Callable<T> local;
    private final Callable<T> container;
    private T service;
    private String missing;
    private Exception failure;

    Provider(String name, Policy policy, Callable<T> local, Callable<T> container) {
        this.name = name;
        this.policy = policy;
        this.local = local;
        this.container = container;
    }

    synchronized T get() {
        if (service == null && missing == null && failure == null) {
            try {
                service = start();
            } catch (MissingServiceException e) {
                missing = name + " is missing: " + e.getMessage();
                System.err.println(missing);
            } catch (TestAbortedException dependencyMissing) {
                missing = dependencyMissing.getMessage();
            } catch (Exception e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw new AssertionError(name + " did not start: " + failure.getMessage(), failure);
        }
        if (missing == null) {
            return service;
        }
        if ("true".equalsIgnoreCase(policy.environment().get("CI"))) {
            throw new AssertionError(missing);
        }
        throw new TestAbortedException(missing);
    }

    private T start() throws Exception {
        String mode = policy.environment().getOrDefault(MODE, "");
        return switch (mode) {
            case "local" -> local.call();
            case "docker" -> inContainer("start a Docker engine, or unset " + MODE);
            case "" -> {
                try {
                    yield local.call();
                } catch (MissingServiceException e) {
                    yield inContainer(e.getMessage() + "; or start a Docker engine");
                }
            }
            default -> throw new IllegalArgumentException(MODE + " must be local or docker, not '" + mode + "'");
        };
    }

    private T inContainer(String remedy) throws Exception {
        if (!policy.hasDocker().getAsBoolean()) {
            throw new MissingServiceException(remedy);
        }
        return container.call();
    }

    /** What decides where services come from. */
    record Policy(Map<String, String> environment, BooleanSupplier hasDocker) {}
}
