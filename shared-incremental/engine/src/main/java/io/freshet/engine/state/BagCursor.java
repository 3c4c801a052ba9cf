package io.freshet.engine.state;

import org.jspecify.annotations.Nullable;

/**
 * Walks one bag after another without allocating. A value is handed out in place, and its bytes are never overwritten,
 * so a caller may collect references and decode them together. A cursor holds nothing that needs closing.
 */
public final class BagCursor {
    private static final byte[] NOTHING = {};

    private @Nullable Pages pages;
    private @Nullable DiskRange range;
    private int first;
    private int following;

    private byte[] array = NOTHING;
    private int offset;
    private int length;
    private long weight;

    void start(Pages newPages, int address) {
        pages = newPages;
        range = null;
        first = address;
        following = address;
    }

    void start(DiskRange newRange) {
        clear();
        range = newRange;
    }

    /** Leaves the cursor on an empty bag. */
    public void clear() {
        pages = null;
        range = null;
        array = NOTHING;
    }

    /** Moves to the next value, at first to the first, and says whether there is one. */
    public boolean next() {
        if (pages == null) {
            return nextOnDisk();
        }
        if (following == Pages.NONE) {
            return false;
        }
        byte[] page = pages.page(following);
        int at = Pages.offset(following);
        array = page;
        offset = BagRecords.valueStart(page, at);
        length = BagRecords.length(page, at);
        weight = BagRecords.weight(page, at);
        following = Pages.getInt(page, at + BagRecords.NEXT);
        return true;
    }

    private boolean nextOnDisk() {
        if (range == null || !range.next()) {
            return false;
        }
        array = range.suffix.bytes;
        offset = range.suffix.start;
        length = range.suffix.length;
        weight = DiskBags.weightOf(range.value);
        return true;
    }

    /** Goes back to before the first value. */
    public void rewind() {
        following = first;
        if (range != null) {
            range.rewind();
        }
    }

    public byte[] array() {
        return array;
    }

    public int offset() {
        return offset;
    }

    public int length() {
        return length;
    }

    public long weight() {
        return weight;
    }
}
