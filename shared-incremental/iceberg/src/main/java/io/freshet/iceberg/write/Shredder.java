package io.freshet.iceberg.write;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.schema.IcebergTypes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Takes one field's values apart into Parquet's flat columns, a batch at a time. */
final class Shredder {
    private final NestedField field;
    private final Type type;
    private final String path;
    private final String table;
    private final List<Shredder> children = new ArrayList<>();
    private final @Nullable ColumnChunk chunk;

    /** Takes the chunks of the field's leaves from {@code leaves}, in depth-first order. */
    Shredder(NestedField field, Type type, String path, String table, Iterator<ColumnChunk> leaves) {
        this.field = field;
        this.type = type;
        this.path = path;
        this.table = table;
        if (field.type().isPrimitiveType()) {
            chunk = leaves.next();
            return;
        }
        chunk = null;
        List<Type> types =
                switch (type.kind()) {
                    case MAP -> type.element().fieldTypes();
                    case INTERVAL -> IcebergTypes.INTERVAL_STRUCT.fieldTypes();
                    default -> type.fieldTypes();
                };
        List<NestedField> members = field.type().asNestedType().fields();
        for (int i = 0; i < members.size(); i++) {
            NestedField member = members.get(i);
            children.add(new Shredder(member, types.get(i), path + "." + member.name(), table, leaves));
        }
    }

    /** Writes the column's values at these slots, which make up {@code rows} whole rows of the file. */
    void write(Column column, Slots outer, int rows) {
        if (field.isRequired() && outer.meetsNull(column)) {
            throw new FreshetException(
                    ErrorCode.INVALID_VALUE,
                    "null value in column \"%s\", which Iceberg table \"%s\" requires".formatted(path, table));
        }
        Slots slots = field.isOptional() ? outer.optional(column) : outer;
        if (chunk != null) {
            chunk.write(column, slots, rows);
            return;
        }
        if (column instanceof ArrayColumn arrays) {
            Column elements = arrays.elements();
            writeChildren(
                    type.kind() == Kind.MAP ? ((StructColumn) elements).fields() : List.of(elements),
                    slots.elements(arrays),
                    rows);
        } else if (column instanceof WideColumn intervals) {
            writeChildren(intervalMembers(intervals, slots), slots, rows);
        } else {
            writeChildren(((StructColumn) column).fields(), slots, rows);
        }
    }

    private void writeChildren(List<Column> columns, Slots slots, int rows) {
        for (int i = 0; i < children.size(); i++) {
            children.get(i).write(columns.get(i), slots, rows);
        }
    }

    private static List<Column> intervalMembers(WideColumn intervals, Slots slots) {
        int size = intervals.size();
        long[] months = new long[size];
        long[] days = new long[size];
        for (int row : slots.rows()) {
            if (row != Slots.ABSENT) {
                months[row] = Interval.monthsOf(intervals.high()[row]);
                days[row] = Interval.daysOf(intervals.high()[row]);
            }
        }
        return List.of(
                new LongColumn(size, null, months),
                new LongColumn(size, null, days),
                new LongColumn(size, null, intervals.low()));
    }
}
