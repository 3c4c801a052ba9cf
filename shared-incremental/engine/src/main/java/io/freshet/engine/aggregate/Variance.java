package io.freshet.engine.aggregate;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Decimals;
import io.freshet.engine.value.Int128;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;

/**
 * The variance or standard deviation of numbers, as a double. The values and their squares are summed exactly, so taking a value away
 * undoes it and the result is rounded once.
 */
record Variance(boolean sample, boolean root) implements AggregateFunction {
    @Override
    public Optional<Type> resultType(List<Type> arguments) {
        return arguments.size() == 1 && arguments.get(0).isNumeric() ? Optional.of(Type.DOUBLE) : Optional.empty();
    }

    @Override
    public Accumulator accumulator(Binding binding) {
        return new Slots(binding.arguments().get(0).scale());
    }

    /** One group. The sum counts units of 2^exponent, and the sum of squares units of its square. */
    private static final class Moments {
        long count;
        long notFinite;
        int exponent;
        BigInteger sum = BigInteger.ZERO;
        BigInteger squares = BigInteger.ZERO;

        void add(double value, long weight) {
            count += weight;
            if (!Double.isFinite(value)) {
                notFinite += weight;
            } else if (value != 0) {
                int last = Math.getExponent(value) - 52;
                long digits = (long) Math.scalb(value, -last);
                int zeros = Long.numberOfTrailingZeros(digits);
                int finer = Math.max(0, exponent - last - zeros);
                exponent -= finer;
                BigInteger units = BigInteger.valueOf(digits >> zeros).shiftLeft(last + zeros - exponent);
                BigInteger weighted = units.multiply(BigInteger.valueOf(weight));
                sum = sum.shiftLeft(finer).add(weighted);
                squares = squares.shiftLeft(2 * finer).add(weighted.multiply(units));
            }
        }

        void add(BigInteger unscaled, long weight) {
            count += weight;
            BigInteger weighted = unscaled.multiply(BigInteger.valueOf(weight));
            sum = sum.add(weighted);
            squares = squares.add(weighted.multiply(unscaled));
        }

        BigDecimal variance(long divisor) {
            BigInteger rows = BigInteger.valueOf(count);
            BigInteger spread = squares.multiply(rows).subtract(sum.multiply(sum));
            return new BigDecimal(spread)
                    .divide(
                            new BigDecimal(
                                    rows.multiply(BigInteger.valueOf(divisor)).shiftLeft(-2 * exponent)),
                            MathContext.DECIMAL128);
        }
    }

    private final class Slots implements Accumulator {
        private static final int BYTES_PER_SLOT = 256;

        private final List<Moments> slots = new ArrayList<>();
        private final int scale;

        Slots(int scale) {
            this.scale = scale;
        }

        @Override
        public void grow(int capacity) {
            while (slots.size() < capacity) {
                slots.add(new Moments());
            }
        }

        @Override
        public void load(int slot, RecordReader record) {
            Moments moments = slots.get(slot);
            moments.count = record.readLong();
            moments.notFinite = record.readLong();
            moments.exponent = record.readInt();
            moments.sum = read(record);
            moments.squares = read(record);
        }

        @Override
        public void save(int slot, RecordWriter record) {
            Moments moments = slots.get(slot);
            record.writeLong(moments.count);
            record.writeLong(moments.notFinite);
            record.writeLong(moments.exponent);
            for (BigInteger number : List.of(moments.sum, moments.squares)) {
                byte[] bytes = number.toByteArray();
                record.writeLong(bytes.length);
                record.writeBytes(bytes, 0, bytes.length);
            }
        }

        @Override
        public void add(GroupedRows input) {
            Column values = input.arguments.get(0);
            Int128 exact = new Int128();
            for (int i = 0; i < input.count; i++) {
                int row = input.rows[i];
                Moments moments = slots.get(input.slots[row]);
                if (values instanceof DoubleColumn doubles) {
                    moments.add(doubles.get(row), input.weights[row]);
                } else {
                    exact.set(values, row);
                    moments.add(Decimals.toBigDecimal(exact, 0).unscaledValue(), input.weights[row]);
                }
            }
        }

        @Override
        public Column results(int from, int to, IntConsumer overflowed) {
            DoubleColumn.Builder results = new DoubleColumn.Builder(to - from);
            for (Moments moments : slots.subList(from, to)) {
                long divisor = sample ? moments.count - 1 : moments.count;
                if (divisor <= 0) {
                    results.appendNull();
                } else {
                    double variance = moments.notFinite > 0
                            ? Double.NaN
                            : moments.variance(divisor)
                                    .scaleByPowerOfTen(-2 * scale)
                                    .doubleValue();
                    results.append(root ? Math.sqrt(variance) : variance);
                }
            }
            return results.build();
        }

        @Override
        public long variableBytes() {
            return (long) slots.size() * BYTES_PER_SLOT;
        }

        private static BigInteger read(RecordReader record) {
            int length = record.readInt();
            return new BigInteger(record.bytes(), record.skip(length), length);
        }
    }
}
