package io.freshet.engine.aggregate;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.row.Keys;
import java.util.BitSet;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The value of least or greatest rank, of any type.
 *
 * <p>A slot holds the extreme of the values that have a positive count, or is marked as having lost it. Unless the
 * input is append-only, all values are counted in an ordered map, where a slot that has lost its extreme finds the next
 * with one seek at the end of the step.
 */
final class RankedExtremes implements Accumulator {
    private final boolean greatest;
    private final Ranking ranking;
    private final @Nullable ValueCounts counts;
    private final SlotBytes ranks = new SlotBytes();
    private final SlotBytes values = new SlotBytes();
    private final BitSet lost = new BitSet();

    RankedExtremes(AggregateFunction.Binding binding, Ranking ranking, boolean greatest) {
        this.greatest = greatest;
        this.ranking = ranking;
        counts = binding.appendOnly() ? null : new ValueCounts(binding.state().orderedMap(binding.name() + ".values"));
    }

    @Override
    public void grow(int capacity) {
        ranks.grow(capacity);
        values.grow(capacity);
    }

    @Override
    public void load(int slot, RecordReader record) {
        if (record.readLong() != 0) {
            lost.set(slot);
        }
        ranks.load(slot, record);
        values.load(slot, record);
    }

    @Override
    public void save(int slot, RecordWriter record) {
        record.writeLong(lost.get(slot) ? 1 : 0);
        ranks.save(slot, record);
        values.save(slot, record);
    }

    @Override
    public void add(GroupedRows rows) {
        GroupedRows input = rows.dense();
        BytesColumn newValues = ranking.values(input);
        BytesColumn newRanks = ranking.ranks(input, newValues);
        if (counts == null) {
            for (int row = 0; row < input.count; row++) {
                offer(input.slots[row], newRanks, newValues, row);
            }
            return;
        }
        ValueCounts.Changes changes = counts.add(input, newRanks, newValues);
        for (int entry = 0; entry < changes.presence.length; entry++) {
            int row = changes.rows[entry];
            int slot = input.slots[row];
            if (changes.presence[entry] > 0) {
                offer(slot, newRanks, newValues, row);
            } else if (changes.presence[entry] < 0 && ranks.has(slot) && ranks.compare(slot, newRanks, row) == 0) {
                lost.set(slot);
            }
        }
    }

    @Override
    public void settle(Keys groups) {
        if (counts == null || lost.isEmpty()) {
            return;
        }
        int[] slots = lost.stream().toArray();
        BytesColumn.Builder endRanks = new BytesColumn.Builder(slots.length);
        BytesColumn.Builder endEntries = new BytesColumn.Builder(slots.length);
        for (int slot : slots) {
            counts.appendEnd(groups, slot, greatest, endRanks, endEntries);
        }
        BytesColumn newRanks = endRanks.build();
        BytesColumn newValues = ValueCounts.valuesOf(endEntries.build());
        for (int row = 0; row < slots.length; row++) {
            ranks.clear(slots[row]);
            values.clear(slots[row]);
            if (!newRanks.isNull(row)) {
                offer(slots[row], newRanks, newValues, row);
            }
        }
        lost.clear();
    }

    @Override
    public Column results(int from, int to, IntConsumer overflowed) {
        return ranking.decode(values.column(from, to)).get(0);
    }

    @Override
    public long variableBytes() {
        return ranks.bytes() + values.bytes();
    }

    private void offer(int slot, BytesColumn newRanks, BytesColumn newValues, int row) {
        if (ranks.has(slot)) {
            int order = ranks.compare(slot, newRanks, row);
            if (greatest ? order >= 0 : order <= 0) {
                return;
            }
        }
        ranks.set(slot, newRanks, row);
        values.set(slot, newValues, row);
    }
}
