package io.freshet.engine.expand;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The streams that a function makes of each delta of an input, one after another. */
final class Flattened implements DeltaStream {
    private final DeltaStream input;
    private final Function<Delta, DeltaStream> function;
    private DeltaStream current = DeltaStream.empty();

    Flattened(DeltaStream input, Function<Delta, DeltaStream> function) {
        this.input = input;
        this.function = function;
    }

    @Override
    public @Nullable Delta next() {
        Delta result = current.next();
        while (result == null) {
            Delta delta = input.next();
            if (delta == null) {
                return null;
            }
            current = function.apply(delta);
            result = current.next();
        }
        return result;
    }

    @Override
    public void close() {
        input.close();
    }
}
