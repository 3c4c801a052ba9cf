package io.freshet.engine.sink;

import io.freshet.engine.type.Schema;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A sink as its definition gives it.
 *
 * @param name the sink's name, for messages
 * @param id names this sink among all that may share a target, and never changes; one made anew has another
 * @param key the columns of {@code primary_key}, else the query's own key, if it has one; NULL counts as a value
 * @param appendOnly whether the query's rows are only ever added
 * @param options all of the WITH clause, with lower-case names, but for {@link #COMMON_OPTIONS}
 * @param format the word after FORMAT in upper case, if there is one
 * @param encoding the word after ENCODE in upper case, if there is one
 */
public record SinkSpec(
        String name,
        String id,
        Schema schema,
        @Nullable List<Integer> key,
        boolean appendOnly,
        Map<String, String> options,
        @Nullable String format,
        @Nullable String encoding) {
    /** Options that every sink takes, and that the runtime deals with. A connector lists them among those that it allows. */
    public static final Set<String> COMMON_OPTIONS = Set.of("connector", "primary_key", "backfill");

    public SinkSpec {
        key = key == null ? null : List.copyOf(key);
        options = Map.copyOf(options);
    }
}
