package io.freshet.localtrino;

/** A failure whose message is all that the user needs. */
final class StartException extends RuntimeException {
    StartException(String message) {
        super(message);
    }
}
