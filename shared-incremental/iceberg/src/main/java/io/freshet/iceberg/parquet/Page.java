package io.freshet.iceberg.parquet;

import io.freshet.engine.data.Column;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/**
 * One data page, read forwards: for each entry its levels, and its slot among the values, which is -1 if it has none.
 * The levels and dictionary ids of entries that are passed over cost next to nothing.
 */
final class Page {
    private final int size;
    private final int defined;
    private final RunLengths repetitions;
    private final RunLengths definitions;
    private final @Nullable RunLengths ids;
    private final Values values;
    private final Tally tally;
    private final boolean dense;
    private int at;

    /** A page's values by their slots. */
    interface Values {
        /** The values in these slots; NULL for -1. */
        Column take(int[] slots, int count);
    }

    Page(ColumnDescriptor column, DataPage page, @Nullable Column dictionary) throws IOException {
        size = page.getValueCount();
        defined = column.getMaxDefinitionLevel();
        byte[] bytes;
        Encoding encoding;
        if (page instanceof DataPageV1 first) {
            bytes = Decompressors.bytesOf(first.getBytes());
            encoding = first.getValueEncoding();
            repetitions = levels(column, ValuesType.REPETITION_LEVEL, first.getRlEncoding(), bytes);
            definitions = levels(column, ValuesType.DEFINITION_LEVEL, first.getDlEncoding(), bytes);
        } else {
            DataPageV2 second = (DataPageV2) page;
            bytes = Decompressors.bytesOf(second.getData());
            encoding = second.getDataEncoding();
            repetitions = new RunLengths(
                    Decompressors.bytesOf(second.getRepetitionLevels()),
                    0,
                    RunLengths.widthOf(column.getMaxRepetitionLevel()));
            definitions =
                    new RunLengths(Decompressors.bytesOf(second.getDefinitionLevels()), 0, RunLengths.widthOf(defined));
        }
        tally = new Tally(definitions.copy(), defined);
        int count = new Tally(definitions.copy(), defined).before(size);
        if (count == 0 || !encoding.usesDictionary()) {
            values = StoredValues.open(column, encoding, bytes, at, count);
            ids = null;
        } else if (dictionary == null) {
            throw new ParquetDecodingException("a page refers to a missing dictionary");
        } else {
            values = dictionary::take;
            ids = new RunLengths(bytes, at + 1, bytes[at]);
        }
        dense = count == size;
    }

    int size() {
        return size;
    }

    int repetition(int entry) {
        return repetitions.get(entry);
    }

    int definition(int entry) {
        return dense ? defined : definitions.get(entry);
    }

    int slot(int entry) {
        if (definition(entry) != defined) {
            return -1;
        }
        int stored = dense ? entry : tally.before(entry);
        return ids == null ? stored : ids.get(stored);
    }

    Values values() {
        return values;
    }

    /** Finds the levels that a page of the first version holds in front of its values. */
    private RunLengths levels(ColumnDescriptor column, ValuesType kind, Encoding encoding, byte[] bytes)
            throws IOException {
        int width = RunLengths.widthOf(kind == ValuesType.REPETITION_LEVEL ? column.getMaxRepetitionLevel() : defined);
        if (width == 0) {
            return new RunLengths(bytes, at, 0);
        }
        if (encoding == Encoding.RLE) {
            int start = at + Integer.BYTES;
            at = start + BytesUtils.readIntLittleEndian(bytes, at);
            return new RunLengths(bytes, start, width);
        }
        // Only very old writers pack levels otherwise.
        ByteBufferInputStream input = ByteBufferInputStream.wrap(ByteBuffer.wrap(bytes, at, bytes.length - at));
        ValuesReader reader = encoding.getValuesReader(column, kind);
        reader.initFromPage(size, input);
        at = bytes.length - input.available();
        try (var runs =
                new RunLengthBitPackingHybridEncoder(width, size + 1, size + 1, new HeapByteBufferAllocator())) {
            for (int entry = 0; entry < size; entry++) {
                runs.writeInt(reader.readInteger());
            }
            return new RunLengths(Decompressors.bytesOf(runs.toBytes()), 0, width);
        }
    }

    /** Counts the entries that have a value, going forwards. */
    private static final class Tally {
        private final RunLengths definitions;
        private final int defined;
        private int passed;
        private int count;

        Tally(RunLengths definitions, int defined) {
            this.definitions = definitions;
            this.defined = defined;
        }

        int before(int entry) {
            while (passed < entry) {
                boolean present = definitions.get(passed) == defined;
                int end = Math.min(entry, definitions.sameUntil(passed));
                count += present ? end - passed : 0;
                passed = end;
            }
            return count;
        }
    }
}
