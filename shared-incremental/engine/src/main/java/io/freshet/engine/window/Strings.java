package io.freshet.engine.window;

import io.freshet.engine.data.BytesColumn;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Packs a list of byte strings into one. */
final class Strings {
    static final byte[] EMPTY = new byte[0];

    private static final int LONG_LENGTH = 0xFF;

    private Strings() {}

    static byte[] of(BytesColumn column, int row) {
        return Arrays.copyOfRange(column.bytes(), column.start(row), column.end(row));
    }

    static byte[] pack(List<byte[]> strings) {
        int size = 0;
        for (byte[] string : strings) {
            size += string.length + (string.length < LONG_LENGTH ? 1 : 1 + Integer.BYTES);
        }
        ByteBuffer packed = ByteBuffer.allocate(size);
        for (byte[] string : strings) {
            packed.put((byte) Math.min(string.length, LONG_LENGTH));
            if (string.length >= LONG_LENGTH) {
                packed.putInt(string.length);
            }
            packed.put(string);
        }
        return packed.array();
    }

    static List<byte[]> unpack(byte[] packed) {
        List<byte[]> strings = new ArrayList<>();
        for (ByteBuffer rest = ByteBuffer.wrap(packed); rest.hasRemaining(); ) {
            int length = Byte.toUnsignedInt(rest.get());
            byte[] string = new byte[length == LONG_LENGTH ? rest.getInt() : length];
            rest.get(string);
            strings.add(string);
        }
        return strings;
    }

    static BytesColumn column(byte[] string) {
        return new BytesColumn(1, null, new int[] {0, string.length}, string);
    }
}
