package io.freshet.connectors.json;

import io.freshet.engine.value.Decimals;

/** What a number means in a timestamp column. */
enum EpochUnit {
    /** Seconds, milliseconds, microseconds or nanoseconds: whichever gives a time from 1973 to 5138. */
    GUESSED,
    MILLISECONDS,
    MICROSECONDS,
    /** Timestamps must be text. */
    NONE;

    /** The power of ten that takes a number of this size to microseconds. */
    int exponent(long whole) {
        return switch (this) {
            case MILLISECONDS -> 3;
            case MICROSECONDS, NONE -> 0;
            case GUESSED -> within(whole, 11) ? 6 : within(whole, 14) ? 3 : within(whole, 17) ? 0 : -3;
        };
    }

    private static boolean within(long value, int digits) {
        long bound = Decimals.powerOfTen(digits);
        return value > -bound && value < bound;
    }
}
