package io.freshet.iceberg.write;

import java.util.Arrays;

/**
 * Parquet's mix of run-length and bit-packed runs, for levels and dictionary ids. A page becomes one run if all its
 * values are equal, and packed runs otherwise: compression then takes out what repeats.
 */
final class HybridEncoding {
    private static final int GROUP = 8;
    /** The longest packed run that parquet-java writes, and so the longest that every reader has met. */
    private static final int MAX_PACKED_VALUES = 63 * GROUP;

    private HybridEncoding() {}

    static void encodeLevels(byte[] levels, int count, int bitWidth, PageBuffer page) {
        if (Arrays.equals(levels, 0, count - 1, levels, 1, count)) {
            appendRun(levels[0], count, bitWidth, page);
            return;
        }
        int[] values = new int[count];
        for (int i = 0; i < count; i++) {
            values[i] = levels[i];
        }
        encode(values, bitWidth, page);
    }

    static void encode(int[] values, int bitWidth, PageBuffer page) {
        int count = values.length;
        if (count > 0 && Arrays.equals(values, 0, count - 1, values, 1, count)) {
            appendRun(values[0], count, bitWidth, page);
            return;
        }
        for (int start = 0; start < count; start += MAX_PACKED_VALUES) {
            appendPacked(values, start, Math.min(count, start + MAX_PACKED_VALUES), bitWidth, page);
        }
    }

    private static void appendRun(int value, int count, int bitWidth, PageBuffer page) {
        int header = count << 1;
        for (; header >>> 7 != 0; header >>>= 7) {
            page.appendByte(header | 0x80);
        }
        page.appendByte(header);
        for (int shift = 0; shift < bitWidth; shift += Byte.SIZE) {
            page.appendByte(value >>> shift);
        }
    }

    private static void appendPacked(int[] values, int start, int end, int bitWidth, PageBuffer page) {
        int groups = (end - start + GROUP - 1) / GROUP;
        page.appendByte(groups << 1 | 1);
        int runEnd = page.size() + groups * bitWidth;
        long pending = 0;
        int bits = 0;
        for (int i = start; i < end; i++) {
            pending |= (long) values[i] << bits;
            bits += bitWidth;
            if (bits >= Integer.SIZE) {
                page.appendInt((int) pending);
                pending >>>= Integer.SIZE;
                bits -= Integer.SIZE;
            }
        }
        for (; page.size() < runEnd; pending >>>= Byte.SIZE) {
            page.appendByte((int) pending);
        }
    }
}
