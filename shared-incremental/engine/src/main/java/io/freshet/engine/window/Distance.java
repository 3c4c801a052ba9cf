package io.freshet.engine.window;

import com.google.common.math.LongMath;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Layout;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Int128;
import io.freshet.engine.value.IntervalShift;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** The offset of a RANGE frame, for one type of ORDER BY column. */
interface Distance {
    /**
     * Compares a value with a base that is moved by this distance.
     *
     * @param leaning if the distance is not steady, 1 or -1 moves the base further by more than it can waver
     */
    int compare(Column values, int row, Column bases, int base, int leaning);

    /** Whether a greater base is never moved to a smaller value. A month after January 31 at 1:00 is not steady. */
    default boolean isSteady() {
        return true;
    }

    /** An offset, as a Java value, that is added (1) or subtracted (-1). */
    static Distance of(Type type, Object offset, int sign, ZoneId zone) {
        if (type.isFloating() && offset instanceof Number number) {
            double amount = sign * number.doubleValue();
            // Adding zero makes -0 equal to 0.
            return (values, row, bases, base, leaning) -> Double.compare(
                    ((DoubleColumn) values).get(row) + 0.0, ((DoubleColumn) bases).get(base) + amount + 0.0);
        }
        if (type.isNumeric() && offset instanceof Number number) {
            return exact(
                    type,
                    new BigDecimal(number.toString())
                            .movePointRight(type.scale())
                            .multiply(BigDecimal.valueOf(sign)));
        }
        if (offset instanceof Interval interval) {
            switch (type.kind()) {
                case DATE, TIMESTAMP, TIMESTAMPTZ -> {
                    return new Calendar(
                            type.kind() == Kind.DATE,
                            interval,
                            sign,
                            type.kind() == Kind.TIMESTAMPTZ ? zone : ZoneOffset.UTC);
                }
                case TIME -> {
                    return exact(type, BigDecimal.valueOf(sign * IntervalShift.length(interval)));
                }
                case INTERVAL -> {
                    long amount = sign * IntervalShift.length(interval);
                    return (values, row, bases, base, leaning) ->
                            Long.compare(length(values, row), LongMath.saturatedAdd(length(bases, base), amount));
                }
                default -> {}
            }
        }
        throw new FreshetException(
                ErrorCode.NOT_SUPPORTED, "RANGE over a column of type " + type + " does not take the offset " + offset);
    }

    private static Distance exact(Type type, BigDecimal amount) {
        BigInteger whole = amount.setScale(0, RoundingMode.FLOOR).toBigInteger();
        int whenEqual = new BigDecimal(whole).compareTo(amount);
        if (type.layout() == Layout.LONG && whole.bitLength() < Long.SIZE) {
            long shift = whole.longValue();
            return (values, row, bases, base, leaning) -> {
                long from = ((LongColumn) bases).get(base);
                if (from + shift != LongMath.saturatedAdd(from, shift)) {
                    return -Long.signum(shift);
                }
                int order = Long.compare(((LongColumn) values).get(row), from + shift);
                return order == 0 ? whenEqual : order;
            };
        }
        return (values, row, bases, base, leaning) -> {
            int order = unscaled(values, row).compareTo(unscaled(bases, base).add(whole));
            return order == 0 ? whenEqual : order;
        };
    }

    private static BigInteger unscaled(Column column, int row) {
        return column instanceof WideColumn wide
                ? Int128.toBigInteger(wide.high()[row], wide.low()[row])
                : BigInteger.valueOf(((LongColumn) column).get(row));
    }

    private static long length(Column intervals, int row) {
        WideColumn wide = (WideColumn) intervals;
        return IntervalShift.length(Interval.unpack(wide.high()[row], wide.low()[row]));
    }

    /** An interval from a date or a timestamp. */
    record Calendar(boolean dates, Interval interval, int sign, ZoneId zone) implements Distance {
        private static final long MOST_WAVER = 3 * Dates.MICROS_PER_DAY;

        @Override
        public int compare(Column values, int row, Column bases, int base, int leaning) {
            long edge = IntervalShift.shift(micros(bases, base), interval, sign, zone);
            return Long.compare(
                    micros(values, row),
                    leaning == 0 || isSteady() ? edge : LongMath.saturatedAdd(edge, leaning * MOST_WAVER));
        }

        @Override
        public boolean isSteady() {
            return dates
                    || (interval.months() == 0
                            && (interval.days() == 0 || zone.getRules().isFixedOffset()));
        }

        private long micros(Column column, int row) {
            return ((LongColumn) column).get(row) * (dates ? Dates.MICROS_PER_DAY : 1);
        }
    }
}
