package io.freshet.trino;

import io.airlift.slice.SizeOf;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.freshet.iceberg.read.Positions;
import io.trino.plugin.iceberg.IcebergSplit;
import io.trino.spi.SplitWeight;
import io.trino.spi.connector.ConnectorSplit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/**
 * Part of a view's file, some of whose rows the tail has deleted.
 *
 * @param deleted their positions, as a serialized bitmap
 */
public record ThinnedSplit(IcebergSplit file, Slice deleted) implements ConnectorSplit {
    static Slice encode(Positions positions) {
        RoaringBitmap bitmap = positions.toBitmap();
        bitmap.runOptimize();
        ByteBuffer bytes = ByteBuffer.allocate(bitmap.serializedSizeInBytes());
        bitmap.serialize(bytes);
        return Slices.wrappedBuffer(bytes.array());
    }

    RoaringBitmap decode() {
        RoaringBitmap bitmap = new RoaringBitmap();
        try {
            bitmap.deserialize(deleted.toByteBuffer());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bitmap;
    }

    @Override
    public Optional<String> getAffinityKey() {
        return file.getAffinityKey();
    }

    @Override
    public SplitWeight getSplitWeight() {
        return file.getSplitWeight();
    }

    @Override
    public long getRetainedSizeInBytes() {
        return SizeOf.instanceSize(ThinnedSplit.class) + file.getRetainedSizeInBytes() + deleted.getRetainedSize();
    }
}
