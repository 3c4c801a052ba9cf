package io.freshet.engine.window;

import static com.google.common.base.Preconditions.checkState;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;
import io.freshet.engine.state.OrderedStateMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A partition's entries by position, in either direction. Position 0 is the first entry at or beyond an origin, and those
 * before it are negative. Pages are read as they are reached, small ones first, and only so many are held.
 *
 * <p>The table's values may change meanwhile, but not its sort keys.
 */
final class Run {
    /** A distance that is beyond every entry, and can be added to any position. */
    static final long FAR = 1L << 60;

    private static final int FIRST_PAGE_ROWS = 4;
    private static final int MOST_PAGE_ROWS = 1024;
    private static final int MOST_PAGE_BYTES = 1 << 19;
    private static final int MOST_PAGES_HELD = 32;

    /** 1 if positions rise with the sort keys, and otherwise -1. */
    final int direction;

    private final OrderedStateMap table;
    private final EntryFormat format;
    private final Keys key;
    private final byte @Nullable [] origin;
    private final List<Slot> slots = new ArrayList<>();
    private final Deque<Slot> held = new ArrayDeque<>();
    private long first;
    private long end;
    private boolean atStart;
    private boolean atEnd;

    private static final class Slot {
        final long first;
        final int size;
        final byte[] firstKey;

        @Nullable
        Page page;

        Slot(long first, Page page) {
            this.first = first;
            this.page = page;
            size = page.size();
            firstKey = Strings.of(page.sortKeys, 0);
        }
    }

    /** With no origin, position 0 is the first of all. */
    Run(OrderedStateMap table, EntryFormat format, Keys key, byte @Nullable [] origin, int direction) {
        this.table = table;
        this.format = format;
        this.key = key;
        this.origin = origin;
        this.direction = direction;
        atStart = origin == null;
    }

    boolean has(long position) {
        while (position >= end && !atEnd) {
            extend(true);
        }
        while (position < first && !atStart) {
            extend(false);
        }
        return position >= first && position < end;
    }

    /** The nearest position from that of the first entry to that after the last. */
    long clamp(long position) {
        return has(position) ? position : Math.max(first, Math.min(end, position));
    }

    Row at(long position) {
        checkState(has(position), "no row at position %s of a window", position);
        int low = 0;
        for (int high = slots.size() - 1; low < high; ) {
            int middle = (low + high + 1) >>> 1;
            if (slots.get(middle).first <= position) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        Slot slot = slots.get(low);
        Page page = slot.page;
        if (page == null) {
            page = read(slot.firstKey, true, true, slot.size, Integer.MAX_VALUE);
            slot.page = page;
            hold(slot);
        }
        return new Row(page, (int) (position - slot.first));
    }

    /** Whether the entry at a position comes before a row (negative), is it, or comes after it. */
    int compare(long position, Row row) {
        return direction * at(position).compare(row);
    }

    private void extend(boolean onward) {
        int rows = (int) Math.min(MOST_PAGE_ROWS, FIRST_PAGE_ROWS + (onward ? end : -first));
        boolean fromOrigin = onward ? end == 0 : first == 0;
        Page page = read(
                fromOrigin ? origin : at(onward ? end - 1 : first).sortKey(),
                fromOrigin && onward,
                onward,
                rows,
                MOST_PAGE_BYTES);
        boolean exhausted = page.size() < rows && page.sortKeys.offsets()[page.size()] < MOST_PAGE_BYTES;
        if (onward) {
            atEnd = exhausted;
            end += page.size();
        } else {
            atStart = exhausted;
            first -= page.size();
        }
        if (page.size() > 0) {
            Slot slot = new Slot(onward ? end - page.size() : first, page);
            slots.add(onward ? slots.size() : 0, slot);
            hold(slot);
        }
    }

    private void hold(Slot slot) {
        held.add(slot);
        if (held.size() > MOST_PAGES_HELD) {
            held.remove().page = null;
        }
    }

    private Page read(byte @Nullable [] from, boolean inclusive, boolean onward, int rows, int bytes) {
        BytesColumn.Builder sortKeys = new BytesColumn.Builder(rows);
        BytesColumn.Builder values = new BytesColumn.Builder(rows);
        try (OrderedStateMap.Cursor cursor = table.entries(key, 0, from, onward == (direction < 0))) {

            while (values.size() < rows && sortKeys.position() < bytes && cursor.next()) {
                cursor.appendSortKey(sortKeys);
                if (!inclusive
                        && values.size() == 0
                        && from != null
                        && Arrays.equals(sortKeys.reserve(0), 0, sortKeys.position(), from, 0, from.length)) {
                    sortKeys.truncate(0);
                } else {
                    cursor.appendValue(values);
                }
            }
        }
        if (onward) {
            return new Page(format, sortKeys.build(), values.build());
        }
        int[] reversed = new int[values.size()];
        Arrays.setAll(reversed, row -> reversed.length - 1 - row);
        return new Page(
                format,
                sortKeys.build().take(reversed, reversed.length),
                values.build().take(reversed, reversed.length));
    }
}
