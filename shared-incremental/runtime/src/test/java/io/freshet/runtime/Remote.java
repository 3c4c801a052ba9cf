package io.freshet.runtime;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A system outside Freshet, in memory. Its connector finds it by the option {@code name}, and a test can fail its calls. */
abstract class Remote implements AutoCloseable {
    private static final Map<String, Remote> BY_NAME = new ConcurrentHashMap<>();

    /** Runs before and after each call, which it may fail. */
    Consumer<String> hook = call -> {};

    final String name = UUID.randomUUID().toString();

    Remote() {
        BY_NAME.put(name, this);
    }

    static <T extends Remote> T named(String name, Class<T> kind) {
        return kind.cast(BY_NAME.get(name));
    }

    @Override
    public void close() {
        BY_NAME.remove(name);
    }
}
