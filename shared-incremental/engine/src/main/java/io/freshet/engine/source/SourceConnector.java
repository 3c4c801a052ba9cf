package io.freshet.engine.source;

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
}
