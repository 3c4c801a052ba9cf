package io.freshet.iceberg.read;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.schema.BoundColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Iceberg's row ids, and the sequence numbers of rows' last changes. From format version 3 on, a row has both by its place
 * unless its file stores them, so a row that moves to another file must take them along.
 */
public final class RowLineage {
    private static final List<NestedField> FIELDS =
            List.of(MetadataColumns.ROW_ID, MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER);
    private static final int FIRST_VERSION = 3;

    private RowLineage() {}

    public static boolean isKept(TableMetadata table) {
        return table.formatVersion() >= FIRST_VERSION
                && FIELDS.stream().allMatch(field -> table.schema().asStruct().field(field.name()) == null);
    }

    /** The one of the two fields that has this name. */
    public static Optional<NestedField> field(String name) {
        return FIELDS.stream().filter(field -> field.name().equals(name)).findFirst();
    }

    /** The columns, followed by the two. */
    public static Schema extend(Schema columns) {
        return new Schema(Stream.concat(
                        columns.fields().stream(), FIELDS.stream().map(field -> new Field(field.name(), Type.BIGINT)))
                .toList());
    }

    /** Readers of {@link LocatedRows} with the extended columns, as files store them. */
    public static SplitReader.Factory readers(Table table, Schema columns) {
        List<BoundColumn> bound = Stream.concat(
                        BoundColumn.bind(columns, table).stream(),
                        FIELDS.stream().map(BoundColumn::of))
                .toList();
        return new TableReader(new FileReader(table), bound, true);
    }

    /** Fills in what such rows inherit from their file. One from before version 3 has nothing to give. */
    public static Delta inherit(LiveFile file, Delta located) {
        Long firstId = file.file().firstRowId();
        if (firstId == null) {
            return located;
        }
        List<Column> columns = new ArrayList<>(located.columns());
        int ids = columns.size() - 4;
        LongColumn positions = (LongColumn) columns.get(ids + 3);
        columns.set(ids, filled((LongColumn) columns.get(ids), row -> firstId + positions.get(row)));
        columns.set(ids + 1, filled((LongColumn) columns.get(ids + 1), row -> file.sequence()));
        return located.withColumns(columns);
    }

    private static Column filled(LongColumn stored, IntToLongFunction inherited) {
        long[] values = new long[stored.size()];
        Arrays.setAll(values, row -> stored.isNull(row) ? inherited.applyAsLong(row) : stored.get(row));
        return new LongColumn(values.length, null, values);
    }
}
