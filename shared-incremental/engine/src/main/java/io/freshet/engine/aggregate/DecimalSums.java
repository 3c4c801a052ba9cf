package io.freshet.engine.aggregate;

import static com.google.common.base.Preconditions.checkArgument;

import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.math.BigInteger;

/** Sums of integers or decimals, whose result is a BIGINT or a decimal with at least the argument's places. */
final class DecimalSums implements Total.Sums {
    private final WideSums sums = new WideSums();
    private final Quotient quotient = new Quotient();
    private final int morePlaces;
    private final boolean decimal;
    private final long limitHigh;
    private final long limitLow;

    DecimalSums(Type argument, Type result) {
        morePlaces = result.scale() - argument.scale();
        checkArgument(morePlaces >= 0, "A sum of %s as %s", argument, result);
        decimal = result.kind() == Kind.DECIMAL;
        BigInteger limit = BigInteger.TEN.pow(result.precision());
        limitHigh = limit.shiftRight(64).longValue();
        limitLow = limit.longValue();
    }

    @Override
    public void grow(int capacity) {
        sums.grow(capacity);
    }

    @Override
    public void load(int slot, RecordReader record) {
        sums.load(slot, record);
    }

    @Override
    public void save(int slot, RecordWriter record) {
        sums.save(slot, record);
    }

    @Override
    public void add(GroupedRows input) {
        if (input.arguments.get(0) instanceof WideColumn wide) {
            for (int i = 0; i < input.count; i++) {
                int row = input.rows[i];
                sums.add(input.slots[row], wide.high()[row], wide.low()[row], input.weights[row]);
            }
            return;
        }
        long[] values = ((LongColumn) input.arguments.get(0)).values();
        for (int i = 0; i < input.count; i++) {
            int row = input.rows[i];
            sums.add(input.slots[row], values[row], input.weights[row]);
        }
    }

    @Override
    public boolean appendQuotient(int slot, long divisor, ColumnBuilder target) {
        if (!quotient.compute(sums, slot, morePlaces, divisor)
                || !(decimal ? withinPrecision() : quotient.fitsLong())) {
            return false;
        }
        if (target instanceof WideColumn.Builder wide) {
            wide.append(quotient.high(), quotient.low());
        } else {
            ((LongColumn.Builder) target).append(quotient.low());
        }
        return true;
    }

    private boolean withinPrecision() {
        long high = quotient.high();
        long low = quotient.low();
        if (high < 0) {
            high = low == 0 ? -high : ~high;
            low = -low;
        }
        return high == limitHigh ? Long.compareUnsigned(low, limitLow) < 0 : Long.compareUnsigned(high, limitHigh) < 0;
    }
}
