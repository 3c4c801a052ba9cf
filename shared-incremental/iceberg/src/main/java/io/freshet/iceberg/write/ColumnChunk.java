package io.freshet.iceberg.write;

import static com.google.common.base.Preconditions.checkState;

import com.github.luben.zstd.Zstd;
import io.freshet.engine.data.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.FieldMetrics;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * One leaf column of the row group under way, as compressed version 1 pages and an open page.
 *
 * <p>The open page holds plain values. When it closes they become dictionary ids, as long as that pays; from the first
 * page where it does not, the rest of the chunk stays plain.
 */
final class ColumnChunk {
    private static final int PAGE_ROWS = 16_384;
    private static final int PAGE_BYTES = 1 << 20;
    private static final int ZSTD_LEVEL = 1;

    private final ColumnDescriptor descriptor;
    private final PlainValues values;
    private final PageStatistics statistics;
    private final PageBuffer repetitions = new PageBuffer();
    private final PageBuffer definitions = new PageBuffer();
    private final PageBuffer body = new PageBuffer();
    private final List<Page> pages = new ArrayList<>();
    private ValueDictionary dictionary = new ValueDictionary();
    private int pageRows;
    private long closedBytes;
    private long closedSlots;

    private record Page(BytesInput data, int size, int slots, int rows, Statistics<?> statistics, Encoding encoding) {}

    ColumnChunk(ColumnDescriptor descriptor) {
        this.descriptor = descriptor;
        values = new PlainValues(descriptor);
        statistics = new PageStatistics(descriptor.getPrimitiveType());
    }

    void write(Column column, Slots slots, int rows) {
        if (descriptor.getMaxRepetitionLevel() > 0) {
            repetitions.append(slots.repetitions(), 0, slots.count());
        }
        definitions.append(slots.definitions(), 0, slots.count());
        values.append(column, slots.rows(), slots.count());
        pageRows += rows;
        if (pageRows >= PAGE_ROWS || values.buffer().size() + definitions.size() >= PAGE_BYTES) {
            closePage();
        }
    }

    long bufferedBytes() {
        return closedBytes + dictionary.bytes() + values.buffer().size() + definitions.size() / 8;
    }

    /** What Iceberg records of a floating-point column, which a footer cannot tell because of NaN. */
    Optional<FieldMetrics<?>> floatingMetrics() {
        return statistics.floatingMetrics();
    }

    /** Writes the chunk out, and starts the next one. */
    void flush(ParquetFileWriter writer) throws IOException {
        if (pageRows > 0) {
            closePage();
        }
        writer.startColumn(descriptor, closedSlots, CompressionCodecName.ZSTD);
        if (dictionary.size() > 0) {
            writer.writeDictionaryPage(new DictionaryPage(
                    compress(dictionary.entries()), dictionary.bytes(), dictionary.size(), Encoding.PLAIN));
        }
        for (Page page : pages) {
            writer.writeDataPage(
                    page.slots(),
                    page.size(),
                    page.data(),
                    page.statistics(),
                    page.rows(),
                    Encoding.RLE,
                    Encoding.RLE,
                    page.encoding());
        }
        writer.endColumn();
        pages.clear();
        dictionary = new ValueDictionary();
        closedBytes = 0;
        closedSlots = 0;
    }

    private void closePage() {
        int slots = definitions.size();
        appendLevels(repetitions, descriptor.getMaxRepetitionLevel());
        appendLevels(definitions, descriptor.getMaxDefinitionLevel());
        Encoding encoding = Encoding.RLE_DICTIONARY;
        if (!dictionary.encode(values, body)) {
            encoding = Encoding.PLAIN;
            values.copyTo(body);
        }
        BytesInput data = compress(body);
        pages.add(new Page(data, body.size(), slots, pageRows, statistics.of(values, slots), encoding));
        closedBytes += data.size();
        closedSlots += slots;
        pageRows = 0;
        repetitions.truncate(0);
        definitions.truncate(0);
        body.truncate(0);
        values.clear();
    }

    private void appendLevels(PageBuffer levels, int maxLevel) {
        if (maxLevel > 0) {
            int start = body.size();
            body.appendInt(0);
            HybridEncoding.encodeLevels(levels.array(), levels.size(), BytesUtils.getWidthFromMaxInt(maxLevel), body);
            body.setInt(start, body.size() - start - Integer.BYTES);
        }
    }

    private static BytesInput compress(PageBuffer plain) {
        byte[] packed = new byte[Math.toIntExact(Zstd.compressBound(plain.size()))];
        long size = Zstd.compressByteArray(packed, 0, packed.length, plain.array(), 0, plain.size(), ZSTD_LEVEL);
        checkState(!Zstd.isError(size), "Compression failed with code %s", size);
        return BytesInput.from(Arrays.copyOf(packed, (int) size));
    }
}
