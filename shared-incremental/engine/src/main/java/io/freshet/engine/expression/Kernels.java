package io.freshet.engine.expression;

import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Layout;
import io.freshet.engine.value.Decimals;
import io.freshet.engine.value.Int128;

/**
 * Makes kernels from functions of one row, which are called for the rows that are not skipped.
 *
 * <p>Such a function fails its row by throwing a {@link FreshetException}, or an {@link ArithmeticException} to say
 * that the result is out of range.
 */
public final class Kernels {
    private Kernels() {}

    @FunctionalInterface
    public interface ToLong {
        long apply(Batch in, int row);
    }

    @FunctionalInterface
    public interface ToDouble {
        double apply(Batch in, int row);
    }

    @FunctionalInterface
    public interface ToBoolean {
        boolean apply(Batch in, int row);
    }

    /** Leaves an unscaled result in the register, and says whether it fits 128 bits. */
    @FunctionalInterface
    public interface ToDecimal {
        boolean apply(Batch in, int row, Int128 result);
    }

    /** Appends one value, or NULL. */
    @FunctionalInterface
    public interface Appender<B extends ColumnBuilder> {
        void append(Batch in, int row, B out);
    }

    public static Kernel longs(ToLong function) {
        return in -> {
            long[] values = new long[in.size()];
            for (int row = 0; row < values.length; row++) {
                try {
                    values[row] = in.skips(row) ? 0 : function.apply(in, row);
                } catch (FreshetException | ArithmeticException e) {
                    fail(in, row, e);
                }
            }
            return new LongColumn(values.length, in.skipped(), values);
        };
    }

    public static Kernel booleans(ToBoolean function) {
        return longs((in, row) -> function.apply(in, row) ? 1 : 0);
    }

    public static Kernel doubles(ToDouble function) {
        return in -> {
            double[] values = new double[in.size()];
            for (int row = 0; row < values.length; row++) {
                try {
                    values[row] = in.skips(row) ? 0 : function.apply(in, row);
                } catch (FreshetException | ArithmeticException e) {
                    fail(in, row, e);
                }
            }
            return new DoubleColumn(values.length, in.skipped(), values);
        };
    }

    /** A kernel that checks each result against the precision of the call's type. */
    public static Kernel decimals(ToDecimal function) {
        return in -> {
            int size = in.size();
            int precision = in.result().precision();
            long[] high = in.result().layout() == Layout.WIDE ? new long[size] : null;
            long[] low = new long[size];
            Int128 value = new Int128();
            for (int row = 0; row < size; row++) {
                if (in.skips(row)) {
                    continue;
                }
                try {
                    if (!function.apply(in, row, value) || !Decimals.fits(value, precision)) {
                        throw Failures.outOfRange(in.result());
                    }
                    low[row] = value.low();
                    if (high != null) {
                        high[row] = value.high();
                    }
                } catch (FreshetException | ArithmeticException e) {
                    fail(in, row, e);
                }
            }
            return high == null
                    ? new LongColumn(size, in.skipped(), low)
                    : new WideColumn(size, in.skipped(), high, low);
        };
    }

    public static Kernel bytes(Appender<BytesColumn.Builder> function) {
        return in -> fill(in, new BytesColumn.Builder(in.size()), function);
    }

    public static Kernel intervals(Appender<WideColumn.Builder> function) {
        return in -> fill(in, new WideColumn.Builder(in.size()), function);
    }

    /** A kernel for a result of any type. */
    public static Kernel values(Appender<ColumnBuilder> function) {
        return in -> fill(in, ColumnBuilder.of(in.result(), in.size()), function);
    }

    private static <B extends ColumnBuilder> Column fill(Batch in, B out, Appender<B> function) {
        for (int row = 0; row < in.size(); row++) {
            if (in.skips(row)) {
                out.appendNull();
                continue;
            }
            try {
                function.append(in, row, out);
            } catch (FreshetException | ArithmeticException e) {
                fail(in, row, e);
                out.truncate(row);
                out.appendNull();
            }
        }
        return out.build();
    }

    private static void fail(Batch in, int row, RuntimeException cause) {
        in.fail(row, cause instanceof FreshetException failure ? failure : Failures.outOfRange(in.result()));
    }
}
