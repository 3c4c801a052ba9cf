package io.freshet.engine.aggregate;

import java.util.Arrays;

/** Sums of 192 bits in two's complement, which hold any 2^63 values of 128 bits. */
final class WideSums {
    private static final int WORDS = 3;

    private long[] words = {};

    void grow(int capacity) {
        words = Arrays.copyOf(words, WORDS * capacity);
    }

    long low(int slot) {
        return words[WORDS * slot];
    }

    long high(int slot) {
        return words[WORDS * slot + 1];
    }

    long top(int slot) {
        return words[WORDS * slot + 2];
    }

    boolean fitsLong(int slot) {
        return high(slot) == low(slot) >> 63 && top(slot) == high(slot);
    }

    void set(int slot, long top, long high, long low) {
        words[WORDS * slot] = low;
        words[WORDS * slot + 1] = high;
        words[WORDS * slot + 2] = top;
    }

    void add(int slot, long value, long weight) {
        long high = Math.multiplyHigh(value, weight);
        addWords(slot, high >> 63, high, value * weight);
    }

    void add(int slot, long high, long low, long weight) {
        add(slot, low, weight);
        addWords(slot, Math.multiplyHigh(high, weight), high * weight, 0);
        if (low < 0) {
            // The low word was taken as signed, which is 2^64 too little.
            addWords(slot, weight >> 63, weight, 0);
        }
    }

    /** Writes each upper word as its difference from the sign below it, which is nearly always one zero byte. */
    void save(int slot, RecordWriter record) {
        record.writeLong(low(slot));
        record.writeLong(high(slot) ^ (low(slot) >> 63));
        record.writeLong(top(slot) ^ (high(slot) >> 63));
    }

    void load(int slot, RecordReader record) {
        long low = record.readLong();
        long high = record.readLong() ^ (low >> 63);
        set(slot, record.readLong() ^ (high >> 63), high, low);
    }

    private void addWords(int slot, long top, long high, long low) {
        long newLow = low(slot) + low;
        long newHigh = high(slot) + high + carry(low(slot), low, newLow);
        set(slot, top(slot) + top + carry(high(slot), high, newHigh), newHigh, newLow);
    }

    private static long carry(long left, long right, long sum) {
        return ((left & right) | ((left | right) & ~sum)) >>> 63;
    }
}
