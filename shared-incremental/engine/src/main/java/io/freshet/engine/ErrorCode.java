package io.freshet.engine;

/** The kind of a failure, from which each host derives its own error code. */
public enum ErrorCode {
    SYNTAX,
    NOT_FOUND,
    ALREADY_EXISTS,
    INVALID_STATEMENT,
    INVALID_OPTION,
    INVALID_VALUE,
    DIVISION_BY_ZERO,
    OUT_OF_RANGE,
    NOT_SUPPORTED,
    LIMIT_EXCEEDED,
    HAS_DEPENDENTS,
    ACCESS_DENIED,
    /** A service cannot be reached, or something is not running. A retry may succeed. */
    UNAVAILABLE,
    /** An input no longer holds what a reader needs in order to go on. */
    HISTORY_LOST,
    /** Another writer changed something that Freshet must be alone in changing. */
    CONFLICT,
    CORRUPT,
    CANCELLED
}
