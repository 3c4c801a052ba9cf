package io.freshet.engine.aggregate;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.function.IntConsumer;

/** What SUM and AVG share: an exact sum and a count of its values. With no values the result is NULL. */
final class Total implements Accumulator {
    /** Exact sums of one kind of value, one in each slot. */
    interface Sums {
        void grow(int capacity);

        void load(int slot, RecordReader record);

        void save(int slot, RecordWriter record);

        void add(GroupedRows input);

        /** Appends the sum divided by a positive number, unless it is out of range; says whether it did. */
        boolean appendQuotient(int slot, long divisor, ColumnBuilder target);
    }

    private final Sums sums;
    private final Type result;
    private final boolean average;
    private long[] counts = {};

    private Total(Sums sums, Type result, boolean average) {
        this.sums = sums;
        this.result = result;
        this.average = average;
    }

    static Total of(AggregateFunction.Binding binding, boolean average) {
        Type argument = binding.arguments().get(0);
        Sums sums =
                switch (argument.kind()) {
                    case REAL, DOUBLE -> new FloatingSums(binding.result());
                    case INTERVAL -> new IntervalSums();
                    default -> new DecimalSums(argument, binding.result());
                };
        return new Total(sums, binding.result(), average);
    }

    @Override
    public void grow(int capacity) {
        counts = Arrays.copyOf(counts, capacity);
        sums.grow(capacity);
    }

    @Override
    public void load(int slot, RecordReader record) {
        counts[slot] = record.readLong();
        sums.load(slot, record);
    }

    @Override
    public void save(int slot, RecordWriter record) {
        record.writeLong(counts[slot]);
        sums.save(slot, record);
    }

    @Override
    public void add(GroupedRows input) {
        for (int i = 0; i < input.count; i++) {
            int row = input.rows[i];
            counts[input.slots[row]] += input.weights[row];
        }
        sums.add(input);
    }

    @Override
    public Column results(int from, int to, IntConsumer overflowed) {
        ColumnBuilder results = ColumnBuilder.of(result, to - from);
        for (int slot = from; slot < to; slot++) {
            if (counts[slot] <= 0) {
                results.appendNull();
            } else if (!sums.appendQuotient(slot, average ? counts[slot] : 1, results)) {
                results.appendNull();
                overflowed.accept(slot);
            }
        }
        return results.build();
    }
}
