package io.freshet.engine.source;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;

/** A kind of source, found by {@link java.util.ServiceLoader}. */
public interface SourceConnector {
    /** The value of the {@code connector} option that picks it. */
    String name();

    /**
     * Checks the options, then the columns, and makes the source. It contacts nothing yet.
     *
     * @throws io.freshet.engine.FreshetException naming what is wrong, an unknown option first
     */
    Source open(SourceSpec spec);

    /**
     * At CREATE, before {@link #open}: the spec with all its columns, those that are inferred or included too.
     *
     * @param infer whether the statement lists no columns, or has a {@code *} among them
     */
    default SourceSpec complete(SourceSpec spec, boolean infer) {
        if (!spec.includes().isEmpty() || (infer && spec.schema().size() > 0)) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "connector '" + name() + "' takes neither INCLUDE nor * among the columns");
        }
        return spec;
    }
}
