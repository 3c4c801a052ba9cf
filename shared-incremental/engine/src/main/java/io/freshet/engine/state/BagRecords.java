package io.freshet.engine.state;

/**
 * The two kinds of record in a shard of bags. Each starts with flags and the length of its key or value.
 *
 * <p>A head goes on with the address of each bag's first value, and then the key. A value goes on with its bag, its
 * head, the next value in the bag, and its bytes. Before the bytes come the previous value and a weight, unless the
 * bag is append-only and the weight is 1.
 */
final class BagRecords {
    static final byte IS_WEIGHTED = 4;

    static final int LENGTH = 1;
    static final int FIRST_VALUES = 5;

    static final int BAG = 5;
    static final int HEAD = 6;
    static final int NEXT = 10;
    static final int PLAIN_HEADER = 14;
    static final int PREVIOUS = 14;
    static final int WEIGHT = 18;
    static final int WEIGHTED_HEADER = 26;

    private BagRecords() {}

    /** Where a head has the address of this bag's first value. */
    static int firstValue(int bag) {
        return FIRST_VALUES + Integer.BYTES * bag;
    }

    static int length(byte[] page, int at) {
        return Pages.getInt(page, at + LENGTH);
    }

    static int valueStart(byte[] page, int at) {
        return at + ((page[at] & IS_WEIGHTED) == 0 ? PLAIN_HEADER : WEIGHTED_HEADER);
    }

    static long weight(byte[] page, int at) {
        return (page[at] & IS_WEIGHTED) == 0 ? 1 : Pages.getLong(page, at + WEIGHT);
    }
}
