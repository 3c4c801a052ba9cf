package io.freshet.engine.aggregate;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Integers;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;

/** AND, OR or XOR of booleans or of integers' bits. A slot counts its values, and how many of them have each bit set. */
record Bitwise(Operation operation, boolean ofBooleans) implements AggregateFunction {
    enum Operation {
        AND,
        OR,
        XOR
    }

    @Override
    public Optional<Type> resultType(List<Type> arguments) {
        return arguments.size() == 1
                        && (ofBooleans
                                ? arguments.get(0).equals(Type.BOOLEAN)
                                : arguments.get(0).isInteger())
                ? Optional.of(arguments.get(0))
                : Optional.empty();
    }

    @Override
    public boolean ignoresDuplicates() {
        return operation != Operation.XOR;
    }

    @Override
    public Accumulator accumulator(Binding binding) {
        return new BitCounts(ofBooleans ? 1 : Integers.bits(binding.result()));
    }

    private final class BitCounts implements Accumulator {
        private final int bits;
        /** For each slot, a count for each bit and then the count of values. */
        private long[] counts = {};

        BitCounts(int bits) {
            this.bits = bits;
        }

        @Override
        public void grow(int capacity) {
            counts = Arrays.copyOf(counts, start(capacity));
        }

        @Override
        public void load(int slot, RecordReader record) {
            for (int at = start(slot); at < start(slot + 1); at++) {
                counts[at] = record.readLong();
            }
        }

        @Override
        public void save(int slot, RecordWriter record) {
            for (int at = start(slot); at < start(slot + 1); at++) {
                record.writeLong(counts[at]);
            }
        }

        @Override
        public void add(GroupedRows input) {
            long[] values = ((LongColumn) input.arguments.get(0)).values();
            for (int i = 0; i < input.count; i++) {
                int row = input.rows[i];
                int start = start(input.slots[row]);
                counts[start + bits] += input.weights[row];
                for (long rest = values[row] & (-1L >>> (Long.SIZE - bits)); rest != 0; rest &= rest - 1) {
                    counts[start + Long.numberOfTrailingZeros(rest)] += input.weights[row];
                }
            }
        }

        @Override
        public Column results(int from, int to, IntConsumer overflowed) {
            LongColumn.Builder results = new LongColumn.Builder(to - from);
            for (int slot = from; slot < to; slot++) {
                if (counts[start(slot) + bits] <= 0) {
                    results.appendNull();
                } else {
                    results.append(result(start(slot)));
                }
            }
            return results.build();
        }

        @Override
        public long variableBytes() {
            return (long) counts.length * Long.BYTES;
        }

        private long result(int start) {
            long value = 0;
            for (int bit = 0; bit < bits; bit++) {
                long ones = counts[start + bit];
                boolean set =
                        switch (operation) {
                            case AND -> ones == counts[start + bits];
                            case OR -> ones > 0;
                            case XOR -> ones % 2 != 0;
                        };
                value |= set ? 1L << bit : 0;
            }
            return ofBooleans ? value : (value << (Long.SIZE - bits)) >> (Long.SIZE - bits);
        }

        private int start(int slot) {
            return slot * (bits + 1);
        }
    }
}
