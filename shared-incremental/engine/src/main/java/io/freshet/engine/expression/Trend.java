package io.freshet.engine.expression;

/** How a date or timestamp that a function gives follows the one that it takes, while its other arguments are constant. */
public enum Trend {
    UNKNOWN,
    /** It never falls while the argument rises, but for changes of a zone's clocks. With no arguments, it is the clock. */
    RISING,
    /** It rises, as it is the first argument plus an interval, with days counted in the zone that the third names. */
    ZONED_SHIFT
}
