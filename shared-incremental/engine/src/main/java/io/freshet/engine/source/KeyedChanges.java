package io.freshet.engine.source;

import com.google.common.base.Preconditions;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.row.KeyGroups;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The rows of a source that says what each key holds now, and not what it held before: three leading columns, and then
 * those of the table. Every weight is 1. Of two changes to a key in one step, the one with the greater sequence wins.
 */
public final class KeyedChanges {
    public static final int OPERATION = 0;
    public static final int SEQUENCE = 1;

    /** For an upsert, NULL or a {@link BitSet} of the table's columns that keep their values. */
    public static final int MARKS = 2;

    public static final int FIRST_COLUMN = 3;

    public static final int UPSERT = 0;

    /** Only the key's columns count. The key need not have a row. */
    public static final int DELETE = 1;

    /** Removes every row with a lower sequence. It is repeated with each of {@link #EVERY_KEY_GROUP} as its marks. */
    public static final int TRUNCATE = 2;

    /** One value that hashes to each key group, so that rows keyed by them reach every partition. */
    public static final BytesColumn EVERY_KEY_GROUP = everyKeyGroup();

    private KeyedChanges() {}

    public static Schema schema(Schema table) {
        return new Schema(Stream.concat(
                        Stream.of(
                                new Field("$operation", Type.TINYINT),
                                new Field("$sequence", Type.BIGINT),
                                new Field("$marks", Type.VARBINARY)),
                        table.fields().stream())
                .toList());
    }

    private static BytesColumn everyKeyGroup() {
        int count = 32 * KeyGroups.COUNT;
        BytesColumn.Builder builder = new BytesColumn.Builder(count);
        IntStream.range(0, count).forEach(number -> builder.append(Integer.toString(number)));
        BytesColumn candidates = builder.build();
        Keys keys = new RowCodec(List.of(Type.VARBINARY)).keys(List.of(candidates), count);
        int[] chosen = new int[KeyGroups.COUNT];
        Arrays.fill(chosen, -1);
        IntStream.range(0, count).forEach(row -> chosen[keys.group(row)] = row);
        Preconditions.checkState(Arrays.stream(chosen).allMatch(row -> row >= 0), "A key group has no value");
        return candidates.take(chosen, chosen.length);
    }

    /** A truncation of a table with these columns. */
    public static Delta truncation(List<Type> types, long sequence) {
        Builder changes = new Builder(KeyGroups.COUNT);
        List<ColumnBuilder> columns = ColumnBuilder.of(types, KeyGroups.COUNT);
        for (int group = 0; group < KeyGroups.COUNT; group++) {
            changes.add(TRUNCATE, sequence).appendFrom(EVERY_KEY_GROUP, group);
            columns.forEach(ColumnBuilder::appendNull);
        }
        return changes.build(ColumnBuilder.build(columns));
    }

    /** Collects the leading columns, with one call for each row of the table's columns. */
    public static final class Builder {
        private final LongColumn.Builder operations;
        private final LongColumn.Builder sequences;
        private final BytesColumn.Builder marks;

        public Builder(int capacity) {
            operations = new LongColumn.Builder(capacity);
            sequences = new LongColumn.Builder(capacity);
            marks = new BytesColumn.Builder(capacity, 0);
        }

        public void upsert(long sequence) {
            add(UPSERT, sequence).appendNull();
        }

        public void upsert(long sequence, BitSet unchanged) {
            add(UPSERT, sequence).append(unchanged.toByteArray());
        }

        public void delete(long sequence) {
            add(DELETE, sequence).appendNull();
        }

        private BytesColumn.Builder add(int operation, long sequence) {
            operations.append(operation);
            sequences.append(sequence);
            return marks;
        }

        public Delta build(List<? extends Column> columns) {
            List<Column> all = new ArrayList<>(List.of(operations.build(), sequences.build(), marks.build()));
            all.addAll(columns);
            return Delta.inserts(operations.size(), all);
        }
    }
}
