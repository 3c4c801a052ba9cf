package io.freshet.engine.sink;

/** A kind of sink, found by {@link java.util.ServiceLoader}. */
public interface SinkConnector {
    /** The value of the {@code connector} option that picks it. */
    String name();

    /**
     * Checks the options, then the columns, and makes the sink. It contacts nothing yet.
     *
     * @throws io.freshet.engine.FreshetException naming what is wrong, an unknown option first
     */
    Sink open(SinkSpec spec);
}
