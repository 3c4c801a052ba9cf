package io.freshet.engine.source;

import io.freshet.engine.type.Schema;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A source as its definition gives it.
 *
 * @param name the source's name, for messages
 * @param options all of the WITH clause, {@code connector} included, with lower-case names
 * @param format the word after FORMAT in upper case, if there is one
 * @param encoding the word after ENCODE in upper case, if there is one
 */
public record SourceSpec(
        String name,
        Schema schema,
        Map<String, String> options,
        @Nullable String format,
        @Nullable String encoding) implements Serializable {
    public SourceSpec {
        options = Map.copyOf(options);
    }
}
