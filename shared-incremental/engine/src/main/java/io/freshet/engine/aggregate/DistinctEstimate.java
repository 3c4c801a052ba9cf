package io.freshet.engine.aggregate;

import com.google.common.hash.Hashing;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.state.OrderedStateMap;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;

/**
 * APPROX_COUNT_DISTINCT: a HyperLogLog sketch of 65,536 registers, with a standard error of 0.4%.
 *
 * <p>A register counts the values of each rank, where the usual one keeps only the greatest rank, so removing a value
 * undoes it exactly. Only registers in use are stored. A slot holds how many registers have each greatest rank, which is
 * all that Ertl's estimator needs, so a row costs one register's read and write.
 */
final class DistinctEstimate implements AggregateFunction {
    private static final int INDEX_BITS = 16;
    private static final int REGISTERS = 1 << INDEX_BITS;
    /** Ranks run from 1; 0 stands for an empty register. */
    private static final int RANKS = Long.SIZE - INDEX_BITS + 2;

    @Override
    public Optional<Type> resultType(List<Type> arguments) {
        return arguments.size() == 1 ? Optional.of(Type.BIGINT) : Optional.empty();
    }

    @Override
    public boolean ignoresDuplicates() {
        return true;
    }

    @Override
    public Accumulator accumulator(Binding binding) {
        return new Sketches(
                new RowCodec(binding.arguments()), binding.state().orderedMap(binding.name() + ".registers"));
    }

    private static int greatestRank(long[] counts, int start) {
        int rank = RANKS - 1;
        while (rank > 0 && counts[start + rank] <= 0) {
            rank--;
        }
        return rank;
    }

    /** Writes the counts that are not 0, each after its rank. */
    private static void write(long[] counts, int start, RecordWriter record) {
        for (int rank = 1; rank < RANKS; rank++) {
            if (counts[start + rank] != 0) {
                record.writeLong(rank);
                record.writeLong(counts[start + rank]);
            }
        }
        record.writeLong(0);
    }

    private static void read(RecordReader record, long[] counts, int start) {
        for (int rank = record.readInt(); rank != 0; rank = record.readInt()) {
            counts[start + rank] = record.readLong();
        }
    }

    private static long estimate(long[] histogram, int start) {
        double sum = 0;
        long used = 0;
        for (int rank = RANKS - 1; rank > 0; rank--) {
            sum = (sum + histogram[start + rank]) / 2;
            used += histogram[start + rank];
        }
        if (used == 0) {
            return 0;
        }
        double power = 1 - (double) used / REGISTERS;
        double series = power;
        for (double factor = 1; power > 0; factor *= 2) {
            power *= power;
            series += power * factor;
        }
        return Math.round(REGISTERS / (2 * StrictMath.log(2)) * REGISTERS / (sum + REGISTERS * series));
    }

    private static final class Sketches implements Accumulator {
        private final RowCodec codec;
        private final OrderedStateMap registers;
        private long[] histograms = {};

        Sketches(RowCodec codec, OrderedStateMap registers) {
            this.codec = codec;
            this.registers = registers;
        }

        @Override
        public void grow(int capacity) {
            histograms = Arrays.copyOf(histograms, RANKS * capacity);
        }

        @Override
        public void load(int slot, RecordReader record) {
            read(record, histograms, RANKS * slot);
        }

        @Override
        public void save(int slot, RecordWriter record) {
            write(histograms, RANKS * slot, record);
        }

        @Override
        public void add(GroupedRows rows) {
            GroupedRows input = rows.dense();
            BytesColumn values = codec.keys(input.arguments, input.count).encoded();
            long[] hashes = new long[input.count];
            Map<Long, List<Integer>> touched = new LinkedHashMap<>();
            for (int row = 0; row < input.count; row++) {
                hashes[row] = Hashing.farmHashFingerprint64()
                        .hashBytes(values.bytes(), values.start(row), values.length(row))
                        .asLong();
                touched.computeIfAbsent(
                                (long) input.slots[row] * REGISTERS + (hashes[row] & (REGISTERS - 1)),
                                register -> new ArrayList<>())
                        .add(row);
            }
            int[] firstRows =
                    touched.values().stream().mapToInt(list -> list.get(0)).toArray();
            BytesColumn.Builder numbers = new BytesColumn.Builder(firstRows.length);
            for (int row : firstRows) {
                numbers.append(new byte[] {(byte) (hashes[row] >> Byte.SIZE), (byte) hashes[row]});
            }
            Keys keys = input.keys.take(firstRows, firstRows.length);
            BytesColumn names = numbers.build();
            registers.put(keys, names, update(registers.get(keys, names), touched.values(), input, hashes));
        }

        private BytesColumn update(
                BytesColumn stored, Collection<List<Integer>> touched, GroupedRows input, long[] hashes) {
            RecordReader reader = new RecordReader(stored);
            RecordWriter updated = new RecordWriter(stored.size());
            int register = 0;
            for (List<Integer> rows : touched) {
                long[] counts = new long[RANKS];
                if (!stored.isNull(register)) {
                    reader.open(register);
                    read(reader, counts, 0);
                }
                int histogram = RANKS * input.slots[rows.get(0)];
                histograms[histogram + greatestRank(counts, 0)]--;
                for (int row : rows) {
                    counts[Long.numberOfLeadingZeros(hashes[row] | (REGISTERS - 1)) + 1] += input.weights[row];
                }
                histograms[histogram + greatestRank(counts, 0)]++;
                if (Arrays.stream(counts).allMatch(count -> count == 0)) {
                    updated.skipRecord();
                } else {
                    write(counts, 0, updated);
                    updated.endRecord();
                }
                register++;
            }
            return updated.build();
        }

        @Override
        public Column results(int from, int to, IntConsumer overflowed) {
            long[] estimates = new long[to - from];
            Arrays.setAll(estimates, index -> estimate(histograms, RANKS * (from + index)));
            return new LongColumn(estimates.length, null, estimates);
        }

        @Override
        public long variableBytes() {
            return (long) histograms.length * Long.BYTES;
        }
    }
}
