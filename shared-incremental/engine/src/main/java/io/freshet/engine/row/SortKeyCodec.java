package io.freshet.engine.row;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.JsonOrder;
import io.freshet.engine.value.MapEntries;
import java.util.Arrays;
import java.util.List;

/** Turns rows into bytes whose unsigned order is the rows' order. Rows that compare equal get the same bytes. */
public final class SortKeyCodec {
    private static final int BEFORE_VALUES = 0;
    private static final int VALUE = 1;
    private static final int AFTER_VALUES = 2;

    private final List<Type> types;
    private final List<SortKey> order;

    public SortKeyCodec(List<Type> types, List<SortKey> order) {
        this.types = List.copyOf(types);
        this.order = List.copyOf(order);
    }

    public BytesColumn encode(List<Column> columns, int size) {
        Output output = new Output(size);
        int[] offsets = new int[size + 1];
        for (int row = 0; row < size; row++) {
            for (SortKey key : order) {
                Column column = columns.get(key.column());
                output.mask = 0;
                if (column.isNull(row)) {
                    output.put(key.nullsFirst() ? BEFORE_VALUES : AFTER_VALUES);
                } else {
                    output.put(VALUE);
                    output.mask = key.descending() ? 0xFF : 0;
                    writeValue(types.get(key.column()), column, row, output);
                }
            }
            offsets[row + 1] = output.size;
        }
        return new BytesColumn(size, null, offsets, output.bytes);
    }

    private static void writeValue(Type type, Column column, int row, Output output) {
        if (column instanceof LongColumn longs) {
            output.putWord(longs.get(row) ^ Long.MIN_VALUE);
        } else if (column instanceof DoubleColumn doubles) {
            long bits = doubles.get(row) == 0 ? 0 : Double.doubleToLongBits(doubles.get(row));
            output.putWord(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE);
        } else if (column instanceof WideColumn) {
            FlatCodecs.Wides words = new FlatCodecs.Wides(type, type.kind() == Kind.INTERVAL);
            output.putWord(words.high(column, row) ^ Long.MIN_VALUE);
            output.putWord(words.low(column, row));
        } else if (type.kind() == Kind.JSONB) {
            for (byte unit : JsonOrder.key((BytesColumn) column, row)) {
                output.put(unit);
            }
        } else if (column instanceof BytesColumn texts) {
            // A zero byte is followed by 1, so that two zeros can end the value.
            for (int at = texts.start(row); at < texts.end(row); at++) {
                output.put(texts.bytes()[at]);
                if (texts.bytes()[at] == 0) {
                    output.put(1);
                }
            }
            output.put(0);
            output.put(0);
        } else if (column instanceof ArrayColumn arrays) {
            for (int element : MapEntries.inOrder(type, arrays, row)) {
                writePart(type.element(), arrays.elements(), element, output);
            }
            output.put(BEFORE_VALUES);
        } else {
            List<Column> fields = ((StructColumn) column).fields();
            for (int field = 0; field < fields.size(); field++) {
                writePart(type.fields().get(field).type(), fields.get(field), row, output);
            }
        }
    }

    private static void writePart(Type type, Column column, int row, Output output) {
        if (column.isNull(row)) {
            output.put(AFTER_VALUES);
        } else {
            output.put(VALUE);
            writeValue(type, column, row, output);
        }
    }

    private static final class Output {
        private byte[] bytes;
        private int size;
        private int mask;

        Output(int rows) {
            bytes = new byte[16 + 9 * rows];
        }

        void put(int value) {
            if (size == bytes.length) {
                bytes = Arrays.copyOf(bytes, Math.multiplyExact(size, 2));
            }
            bytes[size++] = (byte) (value ^ mask);
        }

        void putWord(long word) {
            for (int shift = Long.SIZE - Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
                put((int) (word >>> shift));
            }
        }
    }
}
