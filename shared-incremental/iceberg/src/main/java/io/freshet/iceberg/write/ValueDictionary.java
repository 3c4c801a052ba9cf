package io.freshet.iceberg.write;

import java.util.Arrays;
import org.apache.parquet.bytes.BytesUtils;

/** The distinct values of one column chunk, plainly encoded in order of arrival, with a hash table that finds them. */
final class ValueDictionary {
    private static final int MIN_VALUES = 32;
    private static final int MAX_BYTES = 1 << 20;
    private static final int TRIAL_ENTRIES = 2048;
    private static final int HEAD_BYTES = 2 * Long.BYTES;
    private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

    private final PageBuffer entries = new PageBuffer();
    private int[] offsets = new int[17];
    /** Each entry's first two words. */
    private long[] heads = new long[32];
    /** An entry's id plus one, or zero. At most a quarter full. */
    private int[] table = new int[64];

    private int size;
    private long seen;
    /** The share of the last page's values that were new. */
    private double novelty = Double.POSITIVE_INFINITY;

    private boolean abandoned;

    int size() {
        return size;
    }

    int bytes() {
        return entries.size();
    }

    PageBuffer entries() {
        return entries;
    }

    /** Appends the values' ids to the page; or, if a dictionary does not pay, declines this page and all later ones. */
    boolean encode(PlainValues values, PageBuffer page) {
        if (abandoned || values.isBoolean() || (size == 0 && values.count() < MIN_VALUES)) {
            abandoned = true;
            return false;
        }
        int sizeBefore = size;
        int[] ids = new int[values.count()];
        int offset = 0;
        for (int i = 0; i < ids.length; i++) {
            int length = values.sizeAt(offset);
            ids[i] = find(values.buffer(), offset, length);
            offset += length;
            if (entries.size() > MAX_BYTES || (size > TRIAL_ENTRIES && isMostlyDistinct(seen + i))) {
                return abandon(sizeBefore);
            }
        }
        seen += ids.length;
        double lastNovelty = novelty;
        novelty = (double) (size - sizeBefore) / ids.length;
        if (isMostlyDistinct(seen) || growsWithoutEnd(lastNovelty)) {
            return abandon(sizeBefore);
        }
        int bitWidth = Math.max(1, BytesUtils.getWidthFromMaxInt(size - 1));
        page.appendByte(bitWidth);
        HybridEncoding.encode(ids, bitWidth, page);
        return true;
    }

    private boolean isMostlyDistinct(long values) {
        return 8L * size > 7 * values;
    }

    /**
     * Whether new values are common and get no rarer, as with keys that a join repeats a few times each. Their table
     * would outgrow the processor's caches, to find repeats that compression finds too.
     */
    private boolean growsWithoutEnd(double lastNovelty) {
        return size > TRIAL_ENTRIES && novelty > 0.25 && novelty > 0.9 * lastNovelty;
    }

    /** Keeps the entries that earlier pages refer to. */
    private boolean abandon(int keptEntries) {
        abandoned = true;
        size = keptEntries;
        entries.truncate(offsets[size]);
        return false;
    }

    private int find(PageBuffer source, int offset, int length) {
        long first = source.wordAt(offset, length);
        long second = source.wordAt(offset + Long.BYTES, length - Long.BYTES);
        int mask = table.length - 1;
        int slot = hash(first, second, source, offset, length) & mask;
        for (; table[slot] != 0; slot = (slot + 1) & mask) {
            int id = table[slot] - 1;
            // Values are of one width or start with their length, so equal heads mean equal lengths.
            if (heads[2 * id] == first
                    && heads[2 * id + 1] == second
                    && (length <= HEAD_BYTES
                            || Arrays.equals(
                                    entries.array(),
                                    offsets[id],
                                    offsets[id + 1],
                                    source.array(),
                                    offset,
                                    offset + length))) {
                return id;
            }
        }
        entries.append(source.array(), offset, length);
        heads[2 * size] = first;
        heads[2 * size + 1] = second;
        size++;
        table[slot] = size;
        offsets[size] = entries.size();
        if (size == offsets.length - 1) {
            grow();
        }
        return size - 1;
    }

    private void grow() {
        offsets = Arrays.copyOf(offsets, 2 * size + 1);
        heads = Arrays.copyOf(heads, 4 * size);
        table = new int[2 * table.length];
        int mask = table.length - 1;
        for (int id = 0; id < size; id++) {
            int slot =
                    hash(heads[2 * id], heads[2 * id + 1], entries, offsets[id], offsets[id + 1] - offsets[id]) & mask;
            while (table[slot] != 0) {
                slot = (slot + 1) & mask;
            }
            table[slot] = id + 1;
        }
    }

    private static int hash(long first, long second, PageBuffer source, int offset, int length) {
        long hash = mix(mix(first) ^ second);
        for (int at = HEAD_BYTES; at < length; at += Long.BYTES) {
            hash = mix(hash ^ source.wordAt(offset + at, length - at));
        }
        return (int) mix(hash);
    }

    private static long mix(long value) {
        long product = value * MULTIPLIER;
        return product ^ (product >>> 32);
    }
}
