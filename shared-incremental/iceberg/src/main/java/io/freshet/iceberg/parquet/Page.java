package io.freshet.iceberg.parquet;

import io.freshet.engine.data.Column;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/** One decoded data page: for each entry its levels, and its slot among the values, which is -1 if it has none. */
final class Page {
    private final int[] repetitions;
    private final int[] definitions;
    private final int[] slots;
    private final Column values;
    private int at;

    Page(ColumnDescriptor column, DataPage page, @Nullable Column dictionary) throws IOException {
        int size = page.getValueCount();
        int defined = column.getMaxDefinitionLevel();
        byte[] bytes;
        Encoding encoding;
        if (page instanceof DataPageV1 first) {
            bytes = Decompressors.bytesOf(first.getBytes());
            encoding = first.getValueEncoding();
            repetitions = levels(column, ValuesType.REPETITION_LEVEL, first.getRlEncoding(), bytes, size);
            definitions = levels(column, ValuesType.DEFINITION_LEVEL, first.getDlEncoding(), bytes, size);
        } else {
            DataPageV2 second = (DataPageV2) page;
            bytes = Decompressors.bytesOf(second.getData());
            encoding = second.getDataEncoding();
            repetitions = RunLengths.decode(
                    Decompressors.bytesOf(second.getRepetitionLevels()),
                    0,
                    RunLengths.widthOf(column.getMaxRepetitionLevel()),
                    size);
            definitions = RunLengths.decode(
                    Decompressors.bytesOf(second.getDefinitionLevels()), 0, RunLengths.widthOf(defined), size);
        }
        slots = new int[size];
        int count = 0;
        for (int entry = 0; entry < size; entry++) {
            slots[entry] = definitions[entry] == defined ? count++ : -1;
        }
        if (count == 0 || !encoding.usesDictionary()) {
            values = StoredValues.decode(column, encoding, bytes, at, count);
            return;
        }
        if (dictionary == null) {
            throw new ParquetDecodingException("a page refers to a missing dictionary");
        }
        values = dictionary;
        int[] ids = RunLengths.decode(bytes, at + 1, bytes[at], count);
        for (int entry = 0; entry < size; entry++) {
            slots[entry] = slots[entry] < 0 ? -1 : ids[slots[entry]];
        }
    }

    int size() {
        return slots.length;
    }

    int repetition(int entry) {
        return repetitions[entry];
    }

    int definition(int entry) {
        return definitions[entry];
    }

    int slot(int entry) {
        return slots[entry];
    }

    Column values() {
        return values;
    }

    /** Reads the levels that a page of the first version holds in front of its values. */
    private int[] levels(ColumnDescriptor column, ValuesType kind, Encoding encoding, byte[] bytes, int size)
            throws IOException {
        int most =
                kind == ValuesType.REPETITION_LEVEL ? column.getMaxRepetitionLevel() : column.getMaxDefinitionLevel();
        if (most == 0) {
            return new int[size];
        }
        if (encoding == Encoding.RLE) {
            int start = at + Integer.BYTES;
            at = start + BytesUtils.readIntLittleEndian(bytes, at);
            return RunLengths.decode(bytes, start, RunLengths.widthOf(most), size);
        }
        ByteBufferInputStream input = ByteBufferInputStream.wrap(ByteBuffer.wrap(bytes, at, bytes.length - at));
        ValuesReader reader = encoding.getValuesReader(column, kind);
        reader.initFromPage(size, input);
        at = bytes.length - input.available();
        int[] levels = new int[size];
        Arrays.setAll(levels, entry -> reader.readInteger());
        return levels;
    }
}
