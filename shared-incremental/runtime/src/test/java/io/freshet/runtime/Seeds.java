package io.freshet.runtime;

import java.util.stream.LongStream;

/** The seeds of a property test: a quick few, or those that {@code -Dseeds=FIRST-LAST} names. */
final class Seeds {
    private Seeds() {}

    static LongStream orFirst(int count) {
        String[] range = System.getProperty("seeds", "1-" + count).split("-");
        return LongStream.rangeClosed(Long.parseLong(range[0]), Long.parseLong(range[range.length - 1]));
    }
}
