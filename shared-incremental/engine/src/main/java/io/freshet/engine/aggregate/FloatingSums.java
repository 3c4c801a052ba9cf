package io.freshet.engine.aggregate;

import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.util.Arrays;

/** Sums of floating-point numbers. NaNs and infinities are counted; the finite values are summed exactly. */
final class FloatingSums implements Total.Sums {
    private static final int NAN = 0;
    private static final int POSITIVE_INFINITY = 1;
    private static final int NEGATIVE_INFINITY = 2;
    private static final int SPECIALS = 3;

    private final BinarySums finite = new BinarySums();
    private final boolean real;
    private long[] specials = {};

    FloatingSums(Type result) {
        real = result.kind() == Kind.REAL;
    }

    @Override
    public void grow(int capacity) {
        finite.grow(capacity);
        specials = Arrays.copyOf(specials, SPECIALS * capacity);
    }

    @Override
    public void load(int slot, RecordReader record) {
        for (int kind = 0; kind < SPECIALS; kind++) {
            specials[SPECIALS * slot + kind] = record.readLong();
        }
        finite.load(slot, record);
    }

    @Override
    public void save(int slot, RecordWriter record) {
        for (int kind = 0; kind < SPECIALS; kind++) {
            record.writeLong(specials[SPECIALS * slot + kind]);
        }
        finite.save(slot, record);
    }

    @Override
    public void add(GroupedRows input) {
        double[] values = ((DoubleColumn) input.arguments.get(0)).values();
        for (int i = 0; i < input.count; i++) {
            int row = input.rows[i];
            double value = values[row];
            if (Double.isFinite(value)) {
                finite.add(input.slots[row], value, input.weights[row]);
            } else {
                int infinity = value > 0 ? POSITIVE_INFINITY : NEGATIVE_INFINITY;
                specials[SPECIALS * input.slots[row] + (Double.isNaN(value) ? NAN : infinity)] += input.weights[row];
            }
        }
    }

    @Override
    public boolean appendQuotient(int slot, long divisor, ColumnBuilder target) {
        boolean positive = specials[SPECIALS * slot + POSITIVE_INFINITY] > 0;
        boolean negative = specials[SPECIALS * slot + NEGATIVE_INFINITY] > 0;
        double result;
        if (specials[SPECIALS * slot + NAN] > 0 || (positive && negative)) {
            result = Double.NaN;
        } else if (positive || negative) {
            result = positive ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY;
        } else {
            result = finite.round(slot, real) / (double) divisor;
            if (Double.isInfinite(result)) {
                return false;
            }
        }
        ((DoubleColumn.Builder) target).append(result);
        return true;
    }
}
