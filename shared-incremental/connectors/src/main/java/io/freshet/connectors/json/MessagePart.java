package io.freshet.connectors.json;

import io.freshet.engine.data.ColumnBuilder;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Fills a column from something other than a message's value, such as its timestamp. */
public interface MessagePart extends Serializable {
    /** Appends exactly one row. It says why, if that is NULL in place of a bad value. */
    @Nullable
    String read(Messages message, ColumnBuilder builder);

    /** Whether it is the message's key. */
    boolean isKey();
}
