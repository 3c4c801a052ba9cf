package io.freshet.engine.data;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Deltas that are pulled one at a time, once. */
@FunctionalInterface
public interface DeltaStream extends AutoCloseable {
    /** The next delta, which may be empty; or null at the end, and on every call after it. */
    @Nullable
    Delta next();

    /** Frees what a stream holds if it is left before its end. */
    @Override
    default void close() {}

    static DeltaStream empty() {
        return () -> null;
    }

    static DeltaStream of(List<Delta> deltas) {
        Iterator<Delta> iterator = deltas.iterator();
        return () -> iterator.hasNext() ? iterator.next() : null;
    }

    /** One stream after another, each opened when its turn comes and closed at its end. */
    static <T> DeltaStream concat(List<T> parts, Function<T, DeltaStream> open) {
        Iterator<T> remaining = parts.iterator();
        return new DeltaStream() {
            private DeltaStream current = empty();

            @Override
            public @Nullable Delta next() {
                Delta delta = current.next();
                while (delta == null && remaining.hasNext()) {
                    close();
                    current = open.apply(remaining.next());
                    delta = current.next();
                }
                return delta;
            }

            @Override
            public void close() {
                DeltaStream finished = current;
                current = empty();
                finished.close();
            }
        };
    }

    default DeltaStream map(UnaryOperator<Delta> function) {
        DeltaStream input = this;
        return new DeltaStream() {
            @Override
            public @Nullable Delta next() {
                Delta delta = input.next();
                return delta == null ? null : function.apply(delta);
            }

            @Override
            public void close() {
                input.close();
            }
        };
    }

    /** Hands every delta to the action, and closes the stream. */
    default void forEach(Consumer<Delta> action) {
        try (DeltaStream stream = this) {
            for (Delta delta = stream.next(); delta != null; delta = stream.next()) {
                action.accept(delta);
            }
        }
    }

    default List<Delta> toList() {
        List<Delta> deltas = new ArrayList<>();
        forEach(deltas::add);
        return deltas;
    }
}
