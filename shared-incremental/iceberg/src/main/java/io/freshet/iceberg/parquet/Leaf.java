package io.freshet.iceberg.parquet;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/**
 * One primitive column of a file. It gives the stored values of chosen rows, and keeps their levels, from which the
 * structs and lists above it learn their shape.
 */
final class Leaf {
    private final ColumnDescriptor descriptor;
    private final int slotDefinition;
    private final List<Column> pieces = new ArrayList<>();
    private int[] repetitions = new int[0];
    private int[] definitions = new int[0];
    private int[] slots = new int[0];
    private int entries;
    private int slotCount;

    private @Nullable PageReader pages;
    private @Nullable Column dictionary;
    private @Nullable Page page;
    private int nextEntry;
    /** The row, in the row group, that the next entry of repetition level 0 begins. */
    private int nextRow;

    /** An entry defined below {@code slotDefinition} stands for an empty or NULL list above, and gives no value. */
    Leaf(ColumnDescriptor descriptor, int slotDefinition) {
        this.descriptor = descriptor;
        this.slotDefinition = slotDefinition;
    }

    ColumnDescriptor descriptor() {
        return descriptor;
    }

    /** Turns to a row group, which may lack pages that hold no wanted row. */
    void start(PageReader groupPages) throws IOException {
        pages = groupPages;
        page = null;
        nextRow = 0;
        DictionaryPage words = groupPages.readDictionaryPage();
        dictionary = words == null
                ? null
                : StoredValues.plain(
                        descriptor.getPrimitiveType(),
                        Decompressors.bytesOf(words.getBytes()),
                        0,
                        words.getDictionarySize());
    }

    /** Reads rows of the row group, which ascend from call to call. */
    Column read(int[] rows, int count) throws IOException {
        entries = 0;
        pieces.clear();
        if (descriptor.getMaxRepetitionLevel() == 0) {
            readFlat(rows, count);
        } else {
            readRepeated(rows, count);
        }
        List<Delta> parts = pieces.stream()
                .map(piece -> Delta.inserts(piece.size(), List.of(piece)))
                .toList();
        return Delta.concat(List.of(StoredValues.holderOf(descriptor.getPrimitiveType())), parts)
                .column(0);
    }

    /** The number of level entries in the last batch. */
    int entries() {
        return entries;
    }

    int repetition(int entry) {
        return repetitions[entry];
    }

    int definition(int entry) {
        return definitions[entry];
    }

    private void readFlat(int[] rows, int count) throws IOException {
        reserve(count);
        while (entries < count) {
            if (page == null || rows[entries] >= nextRow) {
                DataPage stored;
                do {
                    stored = nextPage();
                    if (stored == null) {
                        throw truncated();
                    }
                    nextRow += stored.getValueCount();
                } while (rows[entries] >= nextRow);
                page = new Page(descriptor, stored, dictionary);
            }
            int firstRow = nextRow - page.size();
            for (; entries < count && rows[entries] < nextRow; entries++) {
                int entry = rows[entries] - firstRow;
                definitions[entries] = page.definition(entry);
                slots[slotCount++] = page.slot(entry);
            }
            takeSlots(page);
        }
    }

    private void readRepeated(int[] rows, int count) throws IOException {
        int begun = 0;
        boolean wanted = false;
        while (true) {
            if (page == null || nextEntry == page.size()) {
                DataPage stored = nextPage();
                if (stored == null && begun < count) {
                    throw truncated();
                } else if (stored == null) {
                    return;
                }
                page = new Page(descriptor, stored, dictionary);
                nextEntry = 0;
            }
            reserve(entries + page.size() - nextEntry);
            for (; nextEntry < page.size(); nextEntry++) {
                if (page.repetition(nextEntry) == 0) {
                    if (begun == count) {
                        takeSlots(page);
                        return;
                    }
                    wanted = nextRow++ == rows[begun];
                    begun += wanted ? 1 : 0;
                }
                if (wanted) {
                    repetitions[entries] = page.repetition(nextEntry);
                    definitions[entries++] = page.definition(nextEntry);
                    if (page.definition(nextEntry) >= slotDefinition) {
                        slots[slotCount++] = page.slot(nextEntry);
                    }
                }
            }
            takeSlots(page);
        }
    }

    private @Nullable DataPage nextPage() {
        DataPage stored = requireNonNull(pages).readPage();
        if (stored != null) {
            stored.getFirstRowIndex().ifPresent(first -> nextRow = Math.toIntExact(first));
        }
        return stored;
    }

    private void takeSlots(Page source) {
        if (slotCount > 0) {
            pieces.add(source.values().take(slots, slotCount));
            slotCount = 0;
        }
    }

    private void reserve(int size) {
        if (size > slots.length) {
            int capacity = Math.max(size, 2 * slots.length);
            repetitions = Arrays.copyOf(repetitions, capacity);
            definitions = Arrays.copyOf(definitions, capacity);
            slots = new int[capacity];
        }
    }

    private ParquetDecodingException truncated() {
        return new ParquetDecodingException("column " + String.join(".", descriptor.getPath()) + " ends too soon");
    }
}
