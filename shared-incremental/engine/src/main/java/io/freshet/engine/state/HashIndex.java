package io.freshet.engine.state;

/**
 * Record addresses by hash, with linear probing. A slot holds the hash's low half beside the address, so growing and
 * removing never read a record, and a probe seldom reads a wrong one. The caller compares the records.
 */
final class HashIndex {
    static final int NO_SLOT = -1;

    private long[] slots = new long[2];
    private int size;

    /** The first slot with this hash, or {@link #NO_SLOT}. */
    int first(long hash) {
        return search((int) hash, (int) hash);
    }

    int next(int slot, long hash) {
        return search(slot + 1, (int) hash);
    }

    private int search(int from, int hash) {
        int mask = slots.length - 1;
        for (int slot = from & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
            if (hashOf(slots[slot]) == hash) {
                return slot;
            }
        }
        return NO_SLOT;
    }

    /** The address in the slot where a probe starts, whatever its hash. */
    int peek(long hash) {
        return (int) slots[(int) hash & (slots.length - 1)];
    }

    int address(int slot) {
        return (int) slots[slot];
    }

    void setAddress(int slot, int address) {
        slots[slot] = pack(hashOf(slots[slot]), address);
    }

    void add(long hash, int address) {
        if (++size * 3L > slots.length * 2L) {
            long[] old = slots;
            slots = new long[2 * old.length];
            for (long packed : old) {
                if (packed != 0) {
                    place(packed);
                }
            }
        }
        place(pack((int) hash, address));
    }

    private void place(long packed) {
        int mask = slots.length - 1;
        int slot = hashOf(packed) & mask;
        while (slots[slot] != 0) {
            slot = (slot + 1) & mask;
        }
        slots[slot] = packed;
    }

    /** Removes an address that is there, and closes the hole by shifting back the slots that probed past it. */
    void remove(long hash, int address) {
        int hole = first(hash);
        while (address(hole) != address) {
            hole = next(hole, hash);
        }
        int mask = slots.length - 1;
        for (int slot = (hole + 1) & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
            if (((slot - hashOf(slots[slot])) & mask) >= ((slot - hole) & mask)) {
                slots[hole] = slots[slot];
                hole = slot;
            }
        }
        slots[hole] = 0;
        size--;
    }

    long bytes() {
        return 8L * slots.length;
    }

    private static int hashOf(long packed) {
        return (int) (packed >>> 32);
    }

    private static long pack(int hash, int address) {
        return ((long) hash << 32) | address;
    }
}
