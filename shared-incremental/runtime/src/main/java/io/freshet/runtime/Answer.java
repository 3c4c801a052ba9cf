package io.freshet.runtime;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.type.Schema;
import java.util.List;
import java.util.function.Supplier;

/**
 * A {@link Result} whose rows may yet have to be read. The caller closes them.
 *
 * @param tag plain {@code SELECT} for a query, whose rows the caller counts
 * @param notices those so far; reading the rows may add some
 * @param heldBytes the memory that the rows hold until they are closed
 */
public record Answer(String tag, Schema schema, DeltaStream rows, Supplier<List<String>> notices, long heldBytes) {
    public static final String SELECT = "SELECT";

    public static Answer of(Result result) {
        long bytes = 0;
        for (Delta delta : result.rows()) {
            bytes += delta.retainedBytes();
        }
        return new Answer(result.tag(), result.schema(), DeltaStream.of(result.rows()), result::notices, bytes);
    }
}
