package io.freshet.engine.row;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.MapEntries;
import java.util.List;

/** The codecs of arrays, maps and structs: a count, then the parts. */
final class NestedCodecs {
    private NestedCodecs() {}

    static final class Lists extends ValueCodec {
        private final ValueCodec elements;
        private final boolean byKey;

        Lists(Type type, ValueCodec elements, boolean byKey) {
            super(type);
            this.byKey = byKey;
            this.elements = elements;
        }

        @Override
        int valueLength(Column column, int row) {
            ArrayColumn arrays = (ArrayColumn) column;
            int length = numberLength((long) arrays.end(row) - arrays.start(row));
            for (int element = arrays.start(row); element < arrays.end(row); element++) {
                length += elements.length(arrays.elements(), element);
            }
            return length;
        }

        @Override
        int writeValue(Column column, int row, byte[] bytes, int at) {
            ArrayColumn arrays = (ArrayColumn) column;
            int[] order = byKey ? MapEntries.inOrder(type, arrays, row) : null;
            int next = writeNumber((long) arrays.end(row) - arrays.start(row), bytes, at);
            for (int element = arrays.start(row); element < arrays.end(row); element++) {
                next = elements.write(
                        arrays.elements(), order == null ? element : order[element - arrays.start(row)], bytes, next);
            }
            return next;
        }

        @Override
        int readValue(byte[] bytes, int at, ColumnBuilder builder) {
            ArrayColumn.Builder arrays = (ArrayColumn.Builder) builder;
            int count = (int) readNumber(bytes, at);
            int next = at + numberLength(count);
            for (int element = 0; element < count; element++) {
                next = elements.read(bytes, next, arrays.elements());
            }
            arrays.closeArray();
            return next;
        }
    }

    static final class Structs extends ValueCodec {
        private final List<ValueCodec> fields;

        Structs(Type type, List<ValueCodec> fields) {
            super(type);
            this.fields = fields;
        }

        @Override
        int valueLength(Column column, int row) {
            int length = numberLength(fields.size());
            for (int field = 0; field < fields.size(); field++) {
                length += fields.get(field)
                        .length(((StructColumn) column).fields().get(field), row);
            }
            return length;
        }

        @Override
        int writeValue(Column column, int row, byte[] bytes, int at) {
            int next = writeNumber(fields.size(), bytes, at);
            for (int field = 0; field < fields.size(); field++) {
                next = fields.get(field).write(((StructColumn) column).fields().get(field), row, bytes, next);
            }
            return next;
        }

        @Override
        int readValue(byte[] bytes, int at, ColumnBuilder builder) {
            StructColumn.Builder structs = (StructColumn.Builder) builder;
            int next = at + numberLength(fields.size());
            for (int field = 0; field < fields.size(); field++) {
                next = fields.get(field).read(bytes, next, structs.fields().get(field));
            }
            structs.closeStruct();
            return next;
        }
    }
}
