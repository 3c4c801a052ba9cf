package io.freshet.iceberg.maintain;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Schema;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is written to a table, and by whom.
 *
 * @param name the table's name, for messages
 * @param writerId the view or sink that writes
 * @param key columns that are unique in the rows, NULL counting as a value
 * @param appendOnly whether no row is ever taken away
 * @param history whether the rows go after those that the table holds, instead of replacing them; implies append-only
 * @param keepsRows whether the rows that an adopted table holds count as foreign, even if Freshet wrote them
 */
public record WriteSpec(
        String name,
        String deployment,
        String writerId,
        Schema schema,
        @Nullable List<Integer> key,
        boolean appendOnly,
        boolean history,
        boolean keepsRows)
        implements Serializable {
    public WriteSpec(
            String name,
            String deployment,
            String writerId,
            Schema schema,
            @Nullable List<Integer> key,
            boolean appendOnly,
            boolean history) {
        this(name, deployment, writerId, schema, key, appendOnly, history, false);
    }

    public WriteSpec {
        key = key == null || history ? null : List.copyOf(key);
        appendOnly = appendOnly || history;
    }

    /** The deployment that writes a table with these properties, unless it is this one. */
    public static Optional<String> otherWriter(Map<String, String> properties, String deployment) {
        return Optional.ofNullable(properties.get(Stamp.DEPLOYMENT)).filter(writer -> !writer.equals(deployment));
    }

    FreshetException changedOutside(String how) {
        return new FreshetException(
                ErrorCode.CONFLICT,
                "Table \"%s\" was changed by another writer: %s. Freshet accepts only compaction and snapshot expiry from outside. Undo the change, or create the view or sink again."
                        .formatted(name, how));
    }
}
