package io.freshet.testing;

/** A service is not installed, as opposed to broken. The message says what to install. */
final class MissingServiceException extends Exception {
    private static final long serialVersionUID = 1L;

    MissingServiceException(String remedy) {
        super(remedy);
    }
}
