package io.freshet.connectors.json;

import java.io.ByteArrayOutputStream;
import java.util.List;

/** Messages back to back in one array, so that a read past the end of one meets the next. The origin is the index. */
final class PackedMessages implements Messages {
    private final byte[] bytes;
    private final int[] offsets;
    private int index = -1;

    PackedMessages(List<byte[]> messages) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        offsets = new int[messages.size() + 1];
        for (int message = 0; message < messages.size(); message++) {
            packed.writeBytes(messages.get(message));
            offsets[message + 1] = packed.size();
        }
        bytes = packed.toByteArray();
    }

    PackedMessages rewind() {
        index = -1;
        return this;
    }

    @Override
    public boolean advance() {
        return ++index < offsets.length - 1;
    }

    @Override
    public byte[] bytes() {
        return bytes;
    }

    @Override
    public int start() {
        return offsets[index];
    }

    @Override
    public int end() {
        return offsets[index + 1];
    }

    @Override
    public String origin() {
        return String.valueOf(index);
    }

    @Override
    public long remaining() {
        return offsets.length - 1 - index;
    }
}
