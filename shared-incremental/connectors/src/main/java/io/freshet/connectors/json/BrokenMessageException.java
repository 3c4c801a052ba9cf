package io.freshet.connectors.json;

/** Says why a message cannot be read. It has no stack trace, as a topic may hold millions of such messages. */
public final class BrokenMessageException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public BrokenMessageException(String reason) {
        super(reason, null, false, false);
    }
}
