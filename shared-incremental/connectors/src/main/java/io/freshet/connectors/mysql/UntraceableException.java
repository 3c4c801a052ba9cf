package io.freshet.connectors.mysql;

/** Something has happened to a table after which the log no longer tells its rows. The message reads after "as". */
final class UntraceableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UntraceableException(String reason) {
        super(reason);
    }

    String reason() {
        return String.valueOf(getMessage());
    }
}
