package io.freshet.engine.row;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;

/** The codecs of types that do not nest. The two commonest have loops of their own, free of virtual calls. */
final class FlatCodecs {
    private FlatCodecs() {}

    static final class Longs extends ValueCodec {
        Longs(Type type) {
            super(type);
        }

        @Override
        int valueLength(Column column, int row) {
            return numberLength(((LongColumn) column).get(row));
        }

        @Override
        int writeValue(Column column, int row, byte[] bytes, int at) {
            return writeNumber(((LongColumn) column).get(row), bytes, at);
        }

        @Override
        int readValue(byte[] bytes, int at, ColumnBuilder builder) {
            long value = readNumber(bytes, at);
            ((LongColumn.Builder) builder).append(value);
            return at + numberLength(value);
        }

        @Override
        void addLengths(Column column, int size, int[] lengths) {
            for (int row = 0; row < size; row++) {
                lengths[row] += column.isNull(row) ? 1 : valueLength(column, row);
            }
        }

        @Override
        void writeAll(Column column, int size, byte[] bytes, int[] positions) {
            for (int row = 0; row < size; row++) {
                int at = positions[row];
                positions[row] = column.isNull(row) ? at + 1 : writeValue(column, row, bytes, at);
            }
        }

        @Override
        Column readAll(byte[][] arrays, int[] positions, int size) {
            long[] values = new long[size];
            boolean[] nulls = null;
            for (int row = 0; row < size; row++) {
                byte[] bytes = arrays[row];
                if (bytes == null || bytes[positions[row]] == NULL) {
                    nulls = nulls == null ? new boolean[size] : nulls;
                    nulls[row] = true;
                    positions[row]++;
                } else {
                    values[row] = readNumber(bytes, positions[row]);
                    positions[row] += numberLength(values[row]);
                }
            }
            return new LongColumn(size, nulls, values);
        }
    }

    static final class Bytes extends ValueCodec {
        Bytes(Type type) {
            super(type);
        }

        @Override
        int valueLength(Column column, int row) {
            int length = ((BytesColumn) column).length(row);
            return numberLength(length) + length;
        }

        @Override
        int writeValue(Column column, int row, byte[] bytes, int at) {
            BytesColumn values = (BytesColumn) column;
            int length = values.length(row);
            int start = writeNumber(length, bytes, at);
            System.arraycopy(values.bytes(), values.start(row), bytes, start, length);
            return start + length;
        }

        @Override
        int readValue(byte[] bytes, int at, ColumnBuilder builder) {
            int length = (int) readNumber(bytes, at);
            int start = at + numberLength(length);
            ((BytesColumn.Builder) builder).append(bytes, start, length);
            return start + length;
        }

        @Override
        void addLengths(Column column, int size, int[] lengths) {
            for (int row = 0; row < size; row++) {
                lengths[row] += column.isNull(row) ? 1 : valueLength(column, row);
            }
        }

        @Override
        void writeAll(Column column, int size, byte[] bytes, int[] positions) {
            for (int row = 0; row < size; row++) {
                int at = positions[row];
                positions[row] = column.isNull(row) ? at + 1 : writeValue(column, row, bytes, at);
            }
        }

        @Override
        Column readAll(byte[][] arrays, int[] positions, int size) {
            int[] offsets = new int[size + 1];
            boolean[] nulls = null;
            for (int row = 0; row < size; row++) {
                byte[] bytes = arrays[row];
                int length = 0;
                if (bytes == null || bytes[positions[row]] == NULL) {
                    nulls = nulls == null ? new boolean[size] : nulls;
                    nulls[row] = true;
                } else {
                    length = (int) readNumber(bytes, positions[row]);
                }
                positions[row] += numberLength(length);
                offsets[row + 1] = Math.addExact(offsets[row], length);
            }
            byte[] values = new byte[offsets[size]];
            for (int row = 0; row < size; row++) {
                int length = offsets[row + 1] - offsets[row];
                if (length > 0) {
                    System.arraycopy(arrays[row], positions[row], values, offsets[row], length);
                    positions[row] += length;
                }
            }
            return new BytesColumn(size, nulls, offsets, values);
        }
    }

    static final class Doubles extends ValueCodec {
        private final boolean canonical;

        Doubles(Type type, boolean canonical) {
            super(type);
            this.canonical = canonical;
        }

        private long bits(Column column, int row) {
            double value = ((DoubleColumn) column).get(row);
            return canonical && value == 0 ? 0 : Double.doubleToLongBits(value);
        }

        @Override
        int valueLength(Column column, int row) {
            return numberLength(bits(column, row));
        }

        @Override
        int writeValue(Column column, int row, byte[] bytes, int at) {
            return writeNumber(bits(column, row), bytes, at);
        }

        @Override
        int readValue(byte[] bytes, int at, ColumnBuilder builder) {
            long bits = readNumber(bytes, at);
            ((DoubleColumn.Builder) builder).append(Double.longBitsToDouble(bits));
            return at + numberLength(bits);
        }
    }

    static final class Wides extends ValueCodec {
        private final boolean asSpan;

        /** With {@code asSpan}, an interval is written as its whole days and the rest. */
        Wides(Type type, boolean asSpan) {
            super(type);
            this.asSpan = asSpan;
        }

        long high(Column column, int row) {
            WideColumn values = (WideColumn) column;
            long high = values.high()[row];
            return asSpan
                    ? (long) Interval.monthsOf(high) * Dates.DAYS_PER_MONTH
                            + Interval.daysOf(high)
                            + Dates.dayOf(values.low()[row])
                    : high;
        }

        long low(Column column, int row) {
            long low = ((WideColumn) column).low()[row];
            return asSpan ? Dates.timeOf(low) : low;
        }

        @Override
        int valueLength(Column column, int row) {
            return numberLength(high(column, row)) + numberLength(low(column, row));
        }

        @Override
        int writeValue(Column column, int row, byte[] bytes, int at) {
            return writeNumber(low(column, row), bytes, writeNumber(high(column, row), bytes, at));
        }

        @Override
        int readValue(byte[] bytes, int at, ColumnBuilder builder) {
            long high = readNumber(bytes, at);
            int lowAt = at + numberLength(high);
            long low = readNumber(bytes, lowAt);
            ((WideColumn.Builder) builder).append(high, low);
            return lowAt + numberLength(low);
        }
    }
}
