package io.freshet.engine.state;

/** Numbers in as few bytes as they need: seven bits to a byte, lowest first, with the top bit set on all but the last. */
final class Varints {
    static final int MAX_BYTES = 10;

    private Varints() {}

    /** Returns where the number ends. */
    static int write(long number, byte[] bytes, int start) {
        int at = start;
        long rest = number;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            bytes[at++] = (byte) (rest | 0x80);
        }
        bytes[at] = (byte) rest;
        return at + 1;
    }

    static long read(byte[] bytes, int start) {
        long number = 0;
        for (int at = start, shift = 0; ; at++, shift += 7) {
            number |= (bytes[at] & 0x7FL) << shift;
            if (bytes[at] >= 0) {
                return number;
            }
        }
    }

    static int length(long number) {
        return (Long.SIZE + 6 - Long.numberOfLeadingZeros(number | 1)) / 7;
    }

    /** Maps numbers near zero, of either sign, to small ones. */
    static long zigzag(long number) {
        return (number << 1) ^ (number >> 63);
    }

    static long unzigzag(long number) {
        return (number >>> 1) ^ -(number & 1);
    }
}
