package io.freshet.iceberg.parquet;

import java.util.Arrays;

/** Parquet's mix of repeated and bit-packed runs, which holds levels and dictionary ids. */
final class RunLengths {
    private RunLengths() {}

    /** The bits that a level of at most this value takes. */
    static int widthOf(int most) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(most);
    }

    static int[] decode(byte[] bytes, int start, int width, int count) {
        int[] values = new int[count];
        long mask = (1L << width) - 1;
        int at = start;
        int filled = 0;
        while (filled < count && width > 0) {
            int header = 0;
            for (int shift = 0, next = -1; next < 0; shift += 7) {
                next = bytes[at++];
                header |= (next & 0x7F) << shift;
            }
            boolean packed = (header & 1) == 1;
            int end = (int) Math.min(count, filled + (long) (header >>> 1) * (packed ? 8 : 1));
            long buffer = 0;
            int bits = 0;
            while (filled < end) {
                for (; bits < width; bits += 8) {
                    buffer |= (bytes[at++] & 0xFFL) << bits;
                }
                if (packed) {
                    values[filled++] = (int) (buffer & mask);
                    buffer >>>= width;
                    bits -= width;
                } else {
                    Arrays.fill(values, filled, end, (int) buffer);
                    filled = end;
                }
            }
        }
        return values;
    }
}
