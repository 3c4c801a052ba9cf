package io.freshet.iceberg.parquet;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.iceberg.schema.BoundColumn;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.internal.filter2.columnindex.RowRanges;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Chosen rows and columns of one Parquet file, in order. It fetches only the row groups that hold a chosen row, and of
 * those, if the file has a page index, only the pages that do. It holds one row group's compressed columns at a time.
 */
public final class ParquetScan implements Closeable {
    private static final long BATCH_BYTES = 8 << 20;

    private final ParquetFileReader reader;
    private final Assembly assembly;
    private final RoaringBitmap chosen;
    private final PeekableIntIterator remaining;
    private final int[] rows = new int[Delta.BATCH_ROWS];
    private @Nullable PageReadStore pages;
    private int group = -1;
    private long groupStart;
    private long groupEnd;
    private int batchRows;

    /**
     * Opens a file.
     *
     * @param partition by field id, the values of identity partitions, for a file that does not store them
     * @param mapping gives ids to the fields of a file that has none
     * @param chosen the positions to read, which the caller must not change
     */
    public ParquetScan(
            FileIO io,
            ContentFile<?> file,
            List<BoundColumn> columns,
            Map<Integer, ?> partition,
            @Nullable NameMapping mapping,
            RoaringBitmap chosen)
            throws IOException {
        this.chosen = chosen;
        remaining = chosen.getIntIterator();
        ParquetReadOptions options = ParquetReadOptions.builder(new PlainParquetConfiguration())
                .withCodecFactory(new Decompressors())
                .withUseHadoopVectoredIo(false)
                .usePageChecksumVerification()
                .build();
        reader = ParquetFileReader.open(ParquetInput.of(io, file.location(), file.fileSizeInBytes()), options);
        try {
            if (reader.getRecordCount() != file.recordCount()) {
                throw new ParquetDecodingException(
                        "it has %d rows, but the table says %d".formatted(reader.getRecordCount(), file.recordCount()));
            }
            assembly = new Assembly(withIds(reader.getFileMetaData().getSchema(), mapping), columns, partition);
            reader.setRequestedSchema(Lists.transform(assembly.leaves(), Leaf::descriptor));
        } catch (RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    /** The next rows, with weight 1; or null at the end. */
    public @Nullable Delta next() throws IOException {
        if (!remaining.hasNext()) {
            return null;
        }
        if (remaining.peekNext() >= groupEnd) {
            openGroupOf(remaining.peekNext());
        }
        int count = 0;
        while (count < batchRows && remaining.hasNext() && remaining.peekNext() < groupEnd) {
            rows[count++] = (int) (remaining.next() - groupStart);
        }
        return Delta.inserts(count, assembly.read(rows, count));
    }

    @Override
    public void close() throws IOException {
        releasePages();
        reader.close();
    }

    private static MessageType withIds(MessageType schema, @Nullable NameMapping mapping) {
        if (ParquetSchemaUtil.hasIds(schema)) {
            return schema;
        }
        return mapping != null
                ? ParquetSchemaUtil.applyNameMapping(schema, mapping)
                : ParquetSchemaUtil.addFallbackIds(schema);
    }

    private void openGroupOf(int position) throws IOException {
        releasePages();
        while (position >= groupEnd) {
            groupStart = groupEnd;
            groupEnd += reader.getRowGroups().get(++group).getRowCount();
        }
        BlockMetaData block = reader.getRowGroups().get(group);
        long rowBytes = 1 + block.getTotalByteSize() / block.getRowCount();
        batchRows = (int) Math.max(1, Math.min(Delta.BATCH_ROWS, BATCH_BYTES / rowBytes));
        if (assembly.leaves().isEmpty()) {
            return;
        }
        boolean sparse = 2 * chosen.rangeCardinality(groupStart, groupEnd) < block.getRowCount();
        boolean indexed = block.getColumns().stream().allMatch(chunk -> chunk.getOffsetIndexReference() != null);
        pages = sparse && indexed ? reader.readFilteredRowGroup(group, chosenPages()) : reader.readRowGroup(group);
        for (Leaf leaf : assembly.leaves()) {
            leaf.start(pages.getPageReader(leaf.descriptor()));
        }
    }

    private RowRanges chosenPages() {
        long size = groupEnd - groupStart;
        OffsetIndex index = reader.getColumnIndexStore(group)
                .getOffsetIndex(
                        ColumnPath.get(assembly.leaves().get(0).descriptor().getPath()));
        IntStream wanted = IntStream.range(0, index.getPageCount())
                .filter(page -> chosen.intersects(
                        groupStart + index.getFirstRowIndex(page), groupStart + index.getLastRowIndex(page, size) + 1));
        return RowRanges.create(size, wanted.iterator(), index);
    }

    private void releasePages() {
        if (pages != null) {
            pages.close();
            pages = null;
        }
    }
}
