package io.freshet.engine.row;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.type.Type;
import java.nio.ByteBuffer;
import java.util.List;

/** A delta as bytes, for a spill file or another process of the same version. */
public final class DeltaCodec {
    private final RowCodec rows;

    public DeltaCodec(List<Type> types) {
        rows = new RowCodec(types);
    }

    public byte[] encode(Delta delta) {
        int size = delta.size();
        BytesColumn encoded = rows.encode(delta.columns(), size);
        int header = Integer.BYTES + size * (Long.BYTES + Integer.BYTES);
        int length = encoded.offsets()[size];
        ByteBuffer buffer = ByteBuffer.allocate(Math.addExact(header, length)).putInt(size);
        for (int row = 0; row < size; row++) {
            buffer.putLong(delta.weight(row)).putInt(header + encoded.start(row));
        }
        return buffer.put(encoded.bytes(), 0, length).array();
    }

    public Delta decode(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        int size = buffer.getInt();
        long[] weights = new long[size];
        int[] offsets = new int[size];
        byte[][] arrays = new byte[size][];
        for (int row = 0; row < size; row++) {
            weights[row] = buffer.getLong();
            offsets[row] = buffer.getInt();
            arrays[row] = bytes;
        }
        return new Delta(size, rows.decode(arrays, offsets, size), weights);
    }
}
