package io.freshet.runtime.session;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.runtime.definition.Subscription;
import io.freshet.runtime.subscribe.Cursor;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/** The cursors that one session has open. */
public final class Cursors implements AutoCloseable {
    /** Each may hold a batch and an open file. */
    private static final int MOST_OPEN = 64;

    private final Map<String, Open> open = new TreeMap<>();

    /** A cursor, and how much DML its process had done when it last waited for a checkpoint. */
    record Open(Cursor cursor, Subscription subscription, AtomicLong writes) {}

    synchronized void requireFree(String name) {
        if (open.containsKey(name)) {
            throw new FreshetException(ErrorCode.ALREADY_EXISTS, "cursor \"" + name + "\" already exists");
        }
        if (open.size() >= MOST_OPEN) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED, "a session may have at most " + MOST_OPEN + " open cursors; CLOSE some");
        }
    }

    synchronized void add(String name, Open cursor) {
        open.put(name, cursor);
    }

    synchronized Open require(String name) {
        Open found = open.get(name);
        if (found == null) {
            throw new FreshetException(
                    ErrorCode.NOT_FOUND, "cursor \"" + name + "\" does not exist" + Spelling.hint(name, open.keySet()));
        }
        return found;
    }

    synchronized Map<String, Open> all() {
        return new TreeMap<>(open);
    }

    synchronized void close(String name) {
        require(name).cursor().close();
        open.remove(name);
    }

    @Override
    public synchronized void close() {
        List.copyOf(open.keySet()).forEach(this::close);
    }
}
