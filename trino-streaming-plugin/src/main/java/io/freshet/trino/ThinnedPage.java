package io.freshet.trino;

import static io.trino.spi.type.BigintType.BIGINT;

import io.trino.plugin.hive.TransformConnectorPageSource;
import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.SourcePage;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/** A page without the rows that the tail has deleted, and without the last channel, which holds their positions. */
record ThinnedPage(SourcePage page) implements SourcePage {
    /** The rows go before the other channels are loaded, so those stay lazy. */
    static ConnectorPageSource source(ConnectorPageSource withPositions, RoaringBitmap deleted) {
        return TransformConnectorPageSource.create(withPositions, page -> {
            int count = page.getPositionCount();
            Block positions = page.getBlock(page.getChannelCount() - 1);
            if (count > 0
                    && deleted.intersects(BIGINT.getLong(positions, 0), BIGINT.getLong(positions, count - 1) + 1)) {
                PeekableIntIterator ahead = deleted.getIntIterator();
                int[] kept = new int[count];
                int size = 0;
                long next = -1;
                for (int row = 0; row < count; row++) {
                    long position = BIGINT.getLong(positions, row);
                    if (next < position) {
                        ahead.advanceIfNeeded(Math.toIntExact(position));
                        next = ahead.hasNext() ? ahead.peekNext() : Long.MAX_VALUE;
                    }
                    kept[size] = row;
                    size += next == position ? 0 : 1;
                }
                page.selectPositions(kept, 0, size);
            }
            return new ThinnedPage(page);
        });
    }

    @Override
    public int getPositionCount() {
        return page.getPositionCount();
    }

    @Override
    public long getSizeInBytes() {
        return page.getSizeInBytes();
    }

    @Override
    public long getRetainedSizeInBytes() {
        return page.getRetainedSizeInBytes();
    }

    @Override
    public void retainedBytesForEachPart(ObjLongConsumer<Object> consumer) {
        page.retainedBytesForEachPart(consumer);
    }

    @Override
    public int getChannelCount() {
        return page.getChannelCount() - 1;
    }

    @Override
    public Block getBlock(int channel) {
        return page.getBlock(Objects.checkIndex(channel, getChannelCount()));
    }

    @Override
    public Page getPage() {
        return getColumns(IntStream.range(0, getChannelCount()).toArray());
    }

    @Override
    public void selectPositions(int[] positions, int offset, int size) {
        page.selectPositions(positions, offset, size);
    }
}
