package io.freshet.engine.aggregate;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.state.StateMultimap;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * DISTINCT inside a call. It counts each group's values, and shows the function a value when its count becomes positive
 * and takes it back when that ends. Of equal values with different forms, it takes back the form that it showed.
 */
final class DistinctValues implements Accumulator {
    private final Accumulator function;
    private final RowCodec codec;

    // The counts are in the first if equal values can have many forms, and else in the second.
    private final @Nullable ValueCounts forms;
    private final @Nullable StateMultimap values;

    DistinctValues(Accumulator function, AggregateFunction.Binding binding) {
        this.function = function;
        codec = new RowCodec(binding.arguments());
        boolean manyForms = binding.arguments().stream().anyMatch(Aggregations::hasManyForms);
        String table = binding.name() + ".distinct";
        forms = manyForms ? new ValueCounts(binding.state().orderedMap(table)) : null;
        values = manyForms ? null : binding.state().multimap(table);
    }

    @Override
    public void add(GroupedRows rows) {
        GroupedRows input = rows.dense();
        BytesColumn canonical = codec.keys(input.arguments, input.count).encoded();
        if (forms != null) {
            ValueCounts.Changes changes = forms.add(input, canonical, codec.encode(input.arguments, input.count));
            int[] slots = new int[changes.presence.length];
            Arrays.setAll(slots, entry -> input.slots[changes.rows[entry]]);
            show(input.keys.take(changes.rows, slots.length), slots, codec.decode(changes.values), changes.presence);
            return;
        }
        long[] counts = requireNonNull(values).add(input.keys, canonical, input.weights);
        long[] presence = new long[input.count];
        Arrays.setAll(presence, row -> ValueCounts.presenceChange(counts[row] - input.weights[row], counts[row]));
        show(input.keys, input.slots, input.arguments, presence);
    }

    private void show(Keys keys, int[] slots, List<Column> arguments, long[] presence) {
        int[] rows = new int[presence.length];
        int count = 0;
        for (int row = 0; row < presence.length; row++) {
            if (presence[row] != 0) {
                rows[count++] = row;
            }
        }
        function.add(new GroupedRows(rows, count, keys, slots, arguments, presence));
    }

    @Override
    public void grow(int capacity) {
        function.grow(capacity);
    }

    @Override
    public void load(int slot, RecordReader record) {
        function.load(slot, record);
    }

    @Override
    public void save(int slot, RecordWriter record) {
        function.save(slot, record);
    }

    @Override
    public void settle(Keys groups) {
        function.settle(groups);
    }

    @Override
    public Column results(int from, int to, IntConsumer overflowed) {
        return function.results(from, to, overflowed);
    }

    @Override
    public long variableBytes() {
        return function.variableBytes();
    }
}
