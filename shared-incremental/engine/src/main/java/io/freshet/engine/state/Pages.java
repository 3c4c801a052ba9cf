package io.freshet.engine.state;

import static com.google.common.base.Preconditions.checkState;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Records laid end to end in byte arrays, which start tiny and grow by quarters up to a fixed size. A record never moves, and
 * its address is its page and offset in one int. Later records have greater addresses.
 */
final class Pages {
    /** The address of no record. */
    static final int NONE = 0;

    private static final int OFFSET_BITS = 17;
    private static final int PAGE_BYTES = 1 << OFFSET_BITS;
    private static final int FIRST_PAGE_BYTES = 64;
    private static final int MAX_PAGES = 1 << (Integer.SIZE - 1 - OFFSET_BITS);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    // Page 0 stays empty, so that no record has the address NONE.
    private byte[][] pages = {{}, {}};
    private int[] ends = new int[2];
    private int last;
    private long capacity;

    /** Room for a record, filled with zeros. One that is larger than a page has a page to itself. */
    int allocate(int length) {
        if (length >= pages[last].length - ends[last]) {
            addPage(length);
        }
        int address = (last << OFFSET_BITS) | ends[last];
        ends[last] += length;
        return address;
    }

    private void addPage(int length) {
        checkState(last + 1 < MAX_PAGES, "One write added more to a state table than it can address");
        int grown = (int) Math.min(PAGE_BYTES, Math.max(FIRST_PAGE_BYTES, capacity / 4));
        if (++last == pages.length) {
            pages = Arrays.copyOf(pages, 2 * last);
            ends = Arrays.copyOf(ends, 2 * last);
        }
        pages[last] = new byte[Math.max(grown, length <= PAGE_BYTES / 32 && last > 1 ? 4 * length : length)];
        capacity += pages[last].length;
    }

    /** An address above every record's, and not above that of any record to come. */
    int end() {
        return ends[last] >= PAGE_BYTES ? (last + 1) << OFFSET_BITS : (last << OFFSET_BITS) | ends[last];
    }

    /** The first record from an address on, which is a record's or a former {@link #end}; or {@link #NONE}. */
    int first(int address) {
        return after(address, 0);
    }

    /** The record after one of this length, or {@link #NONE}. */
    int after(int address, int length) {
        int page = address >>> OFFSET_BITS;
        if (page <= last && offset(address) + length < ends[page]) {
            return address + length;
        }
        return page < last ? (page + 1) << OFFSET_BITS : NONE;
    }

    /** Whether addresses are running out. What is left is room for the write in progress. */
    boolean nearlyFull() {
        return last > MAX_PAGES / 4 * 3;
    }

    long bytes() {
        return capacity + 16L * last + 8L * pages.length;
    }

    byte[] page(int address) {
        return pages[address >>> OFFSET_BITS];
    }

    /** Reads the byte at an address and one further on, which may be in the next cache line. Any number results. */
    int prefetch(int address, int distance) {
        byte[] page = page(address);
        return page[offset(address)] + page[Math.min(page.length - 1, offset(address) + distance)];
    }

    static int offset(int address) {
        return address & (PAGE_BYTES - 1);
    }

    int getInt(int address, int field) {
        return getInt(page(address), offset(address) + field);
    }

    void setInt(int address, int field, int value) {
        setInt(page(address), offset(address) + field, value);
    }

    static int getInt(byte[] bytes, int at) {
        return (int) INT.get(bytes, at);
    }

    static void setInt(byte[] bytes, int at, int value) {
        INT.set(bytes, at, value);
    }

    static long getLong(byte[] bytes, int at) {
        return (long) LONG.get(bytes, at);
    }

    static void setLong(byte[] bytes, int at, long value) {
        LONG.set(bytes, at, value);
    }
}
