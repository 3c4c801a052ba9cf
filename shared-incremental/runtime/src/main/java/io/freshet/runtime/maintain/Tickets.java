package io.freshet.runtime.maintain;

/** A logical clock. A poll or a failure with a ticket at least as high as a request's came after that request. */
final class Tickets {
    private long current;

    long current() {
        return current;
    }

    long next() {
        return ++current;
    }
}
