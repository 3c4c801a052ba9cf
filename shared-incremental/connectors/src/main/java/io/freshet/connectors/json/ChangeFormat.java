package io.freshet.connectors.json;

import com.google.common.base.Enums;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import org.jspecify.annotations.Nullable;

/** The word after FORMAT: what a message does to a relation. */
public enum ChangeFormat {
    /** It is a new row. */
    PLAIN,
    /** It replaces the row with its key, or deletes that row if it has no value. */
    UPSERT,
    /** It is a Debezium event, with an operation and the row before and after it. */
    DEBEZIUM;

    /** The format of a word in upper case; PLAIN if there is none. */
    public static ChangeFormat of(String subject, @Nullable String word) {
        return word == null
                ? PLAIN
                : Enums.getIfPresent(ChangeFormat.class, word)
                        .toJavaUtil()
                        .orElseThrow(() -> new FreshetException(
                                ErrorCode.NOT_SUPPORTED,
                                "FORMAT " + word + " is not supported for " + subject
                                        + "; use PLAIN, UPSERT or DEBEZIUM"));
    }
}
