package io.freshet.connectors.json;

/** Says why a message is not a JSON object. It has no stack trace, as a topic may hold millions of such messages. */
final class BrokenMessageException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    BrokenMessageException(String reason) {
        super(reason, null, false, false);
    }
}
