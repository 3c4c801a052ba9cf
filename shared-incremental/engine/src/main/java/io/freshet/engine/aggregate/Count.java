package io.freshet.engine.aggregate;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;

/** COUNT: the rows in which no argument is NULL. */
final class Count implements AggregateFunction {
    @Override
    public Optional<Type> resultType(List<Type> arguments) {
        return Optional.of(Type.BIGINT);
    }

    @Override
    public Accumulator accumulator(Binding binding) {
        return new Counts();
    }

    private static final class Counts implements Accumulator {
        private long[] counts = {};

        @Override
        public void grow(int capacity) {
            counts = Arrays.copyOf(counts, capacity);
        }

        @Override
        public void load(int slot, RecordReader record) {
            counts[slot] = record.readLong();
        }

        @Override
        public void save(int slot, RecordWriter record) {
            record.writeLong(counts[slot]);
        }

        @Override
        public void add(GroupedRows input) {
            for (int i = 0; i < input.count; i++) {
                int row = input.rows[i];
                counts[input.slots[row]] += input.weights[row];
            }
        }

        @Override
        public Column results(int from, int to, IntConsumer overflowed) {
            return new LongColumn(to - from, null, Arrays.copyOfRange(counts, from, to));
        }
    }
}
