package io.freshet.engine.aggregate;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.type.Type;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.LongStream;

/**
 * Keeps each group's values in an ordered map, and its last result in the slot. A row costs O(log n). A group that a
 * step changed is then read once, in order, which costs as much as writing the result.
 */
final class ListedValues implements Accumulator {
    private static final long MOST_BYTES = 64 << 20;

    private final Listing function;
    private final Type result;
    private final Ranking ranking;
    private final RowCodec resultCodec;
    private final ValueCounts counts;
    private final SlotBytes results = new SlotBytes();
    private final BitSet changed = new BitSet();
    private final BitSet tooLong = new BitSet();

    ListedValues(Listing function, AggregateFunction.Binding binding) {
        this.function = function;
        result = binding.result();
        ranking = new Ranking(
                binding.arguments(),
                binding.order(),
                binding.arguments().size() - binding.order().size());
        resultCodec = new RowCodec(List.of(result));
        counts = new ValueCounts(binding.state().orderedMap(binding.name() + ".values"));
    }

    @Override
    public void grow(int capacity) {
        results.grow(capacity);
    }

    @Override
    public void load(int slot, RecordReader record) {
        changed.set(slot, record.readLong() != 0);
        tooLong.set(slot, record.readLong() != 0);
        results.load(slot, record);
    }

    @Override
    public void save(int slot, RecordWriter record) {
        record.writeLong(changed.get(slot) ? 1 : 0);
        record.writeLong(tooLong.get(slot) ? 1 : 0);
        results.save(slot, record);
    }

    @Override
    public void add(GroupedRows rows) {
        GroupedRows input = rows.dense();
        BytesColumn values = ranking.values(input);
        counts.add(input, ranking.ranks(input, values), values);
        for (int row = 0; row < input.count; row++) {
            changed.set(input.slots[row]);
        }
    }

    @Override
    public void settle(Keys groups) {
        changed.stream().forEach(slot -> {
            BytesColumn.Builder values = new BytesColumn.Builder(16);
            LongStream.Builder copies = LongStream.builder();
            tooLong.set(slot, !counts.appendAll(groups, slot, MOST_BYTES, values, copies));
            results.clear(slot);
            if (values.size() > 0 && !tooLong.get(slot)) {
                ColumnBuilder built = ColumnBuilder.of(result, 1);
                function.append(ranking.decode(values.build()), copies.build().toArray(), built);
                results.set(slot, resultCodec.encode(List.of(built.build()), 1), 0);
            }
        });
        changed.clear();
    }

    @Override
    public Column results(int from, int to, IntConsumer overflowed) {
        tooLong.get(from, to).stream().forEach(index -> overflowed.accept(from + index));
        return resultCodec.decode(results.column(from, to)).get(0);
    }

    @Override
    public long variableBytes() {
        return results.bytes();
    }
}
