package io.freshet.engine.state;

import java.util.Arrays;
import java.util.function.Consumer;

/**
 * A shard on the heap: records in pages, found through a hash index. Every record starts with a byte of flags.
 *
 * <p>What changed since the last checkpoint is the records past a watermark, and a list of the older ones that were
 * touched. A dead record stays in its page until the table copies the shard's live entries to a new shard.
 */
abstract class ResidentShard extends Shard {
    static final byte DEAD = 1;
    private static final byte TOUCHED = 2;
    private static final int OBJECT_BYTES = 256;
    private static final int TOLERATED_GARBAGE = 4096;
    private static final long[] NO_LONGS = {};

    final Pages pages = new Pages();
    final HashIndex index = new HashIndex();

    private int watermark = pages.end();
    /** Pairs of an address and the weight that its record had at the last checkpoint. */
    private long[] touched = NO_LONGS;

    private int touchedLength;
    private long allocatedBytes;
    private long garbageBytes;

    abstract int recordLength(byte[] page, int at);

    /** Fills in what became of a record that had this weight, 0 if it is new; says whether that is a change. */
    abstract boolean readChange(int address, long oldWeight, Entry change);

    /** The changes since the last {@link #markClean}. */
    final void scanChanges(Consumer<Entry> sink) {
        Entry change = new Entry();
        // Old records go first, since a key that was removed may have come back in a new one.
        for (int i = 0; i < touchedLength; i += 2) {
            if (readChange((int) touched[i], touched[i + 1], change)) {
                sink.accept(change);
            }
        }
        scanFrom(watermark, sink);
    }

    @Override
    void scan(Consumer<Entry> sink) {
        scanFrom(Pages.NONE, sink);
    }

    private void scanFrom(int start, Consumer<Entry> sink) {
        Entry entry = new Entry();
        for (int address = pages.first(start); address != Pages.NONE; address = after(address)) {
            if (!isDead(address) && readChange(address, 0, entry)) {
                sink.accept(entry);
            }
        }
    }

    final boolean hasChanges() {
        return touchedLength > 0 || watermark != pages.end();
    }

    final int touchedRecords() {
        return touchedLength / 2;
    }

    final void markClean() {
        for (int i = 0; i < touchedLength; i += 2) {
            int address = (int) touched[i];
            pages.page(address)[Pages.offset(address)] &= ~TOUCHED;
        }
        touched = NO_LONGS;
        touchedLength = 0;
        watermark = pages.end();
    }

    final int allocate(int length) {
        return allocate(pages, length);
    }

    final int allocate(Pages target, int length) {
        allocatedBytes += length;
        return target.allocate(length);
    }

    /** Notes that a record of this weight is about to change or die. */
    final void touch(int address, long weight) {
        byte[] page = pages.page(address);
        int at = Pages.offset(address);
        if (address < watermark && (page[at] & TOUCHED) == 0) {
            page[at] |= TOUCHED;
            if (touchedLength == touched.length) {
                touched = Arrays.copyOf(touched, Math.max(4, 2 * touchedLength));
            }
            touched[touchedLength++] = address;
            touched[touchedLength++] = weight;
        }
    }

    final void kill(int address) {
        byte[] page = pages.page(address);
        int at = Pages.offset(address);
        page[at] |= DEAD;
        discard(recordLength(page, at));
    }

    /** Counts allocated bytes as garbage. */
    final void discard(int length) {
        garbageBytes += length;
    }

    boolean isNearlyFull() {
        return pages.nearlyFull();
    }

    final boolean isDead(int address) {
        return (pages.page(address)[Pages.offset(address)] & DEAD) != 0;
    }

    private int after(int address) {
        return pages.after(address, recordLength(pages.page(address), Pages.offset(address)));
    }

    /** Whether most bytes are dead, so that the writes which killed them have paid for a copy of the rest. */
    final boolean isMostlyGarbage() {
        return garbageBytes > TOLERATED_GARBAGE && 2 * garbageBytes > allocatedBytes;
    }

    @Override
    final int prefetchSlot(long hash) {
        return index.peek(hash);
    }

    @Override
    final int prefetchKey(long hash) {
        int slot = index.first(hash);
        return slot == HashIndex.NO_SLOT ? 0 : prefetchRecord(index.address(slot));
    }

    /** Takes an address from the index. */
    int prefetchRecord(int address) {
        return pages.page(address)[Pages.offset(address)];
    }

    @Override
    long memoryBytes() {
        return OBJECT_BYTES + pages.bytes() + index.bytes() + 8L * touched.length;
    }
}
