package io.freshet.engine.aggregate;

import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Interval;

/**
 * Sums of intervals, field by field. As in PostgreSQL, what a division leaves of the months becomes days, at 30 to the
 * month, and what it leaves of the days becomes time.
 */
final class IntervalSums implements Total.Sums {
    private static final int DAYS_PER_MONTH = 30;
    private static final long MICROS_PER_DAY = 86_400_000_000L;

    private final WideSums months = new WideSums();
    private final WideSums days = new WideSums();
    private final WideSums micros = new WideSums();
    private final WideSums time = new WideSums();
    private final Quotient quotient = new Quotient();

    IntervalSums() {
        time.grow(1);
    }

    @Override
    public void grow(int capacity) {
        months.grow(capacity);
        days.grow(capacity);
        micros.grow(capacity);
    }

    @Override
    public void load(int slot, RecordReader record) {
        months.load(slot, record);
        days.load(slot, record);
        micros.load(slot, record);
    }

    @Override
    public void save(int slot, RecordWriter record) {
        months.save(slot, record);
        days.save(slot, record);
        micros.save(slot, record);
    }

    @Override
    public void add(GroupedRows input) {
        WideColumn values = (WideColumn) input.arguments.get(0);
        for (int i = 0; i < input.count; i++) {
            int row = input.rows[i];
            months.add(input.slots[row], Interval.monthsOf(values.high()[row]), input.weights[row]);
            days.add(input.slots[row], Interval.daysOf(values.high()[row]), input.weights[row]);
            micros.add(input.slots[row], values.low()[row], input.weights[row]);
        }
    }

    @Override
    public boolean appendQuotient(int slot, long divisor, ColumnBuilder target) {
        if (!months.fitsLong(slot) || !days.fitsLong(slot) || divisor > Long.MAX_VALUE / DAYS_PER_MONTH) {
            return false;
        }
        long wholeMonths = months.low(slot) / divisor;
        long spareMonthDays = months.low(slot) % divisor * DAYS_PER_MONTH;
        long spareDays = spareMonthDays % divisor + days.low(slot) % divisor;
        long wholeDays = days.low(slot) / divisor + spareMonthDays / divisor + spareDays / divisor;
        time.set(0, micros.top(slot), micros.high(slot), micros.low(slot));
        time.add(0, spareDays % divisor, MICROS_PER_DAY);
        if (wholeMonths != (int) wholeMonths
                || wholeDays != (int) wholeDays
                || !quotient.compute(time, 0, 0, divisor)
                || !quotient.fitsLong()) {
            return false;
        }
        ((WideColumn.Builder) target).append(Interval.pack((int) wholeMonths, (int) wholeDays), quotient.low());
        return true;
    }
}
