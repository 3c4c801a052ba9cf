package io.freshet.engine.aggregate;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.state.StateBags;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * DISTINCT for several calls over the same arguments of an append-only input, as when only their filters differ. A
 * group's value is stored once, with a bit for each call that has seen it, so a row costs one probe for all the calls.
 */
final class SharedDistinct {
    /** The bits are kept as a weight, which must stay positive. */
    private static final int MOST_CALLS = Long.SIZE - 2;

    private final List<Integer> places;
    private final List<BoundCall> calls;
    private final RowCodec codec;
    private final StateBags seen;

    private SharedDistinct(List<Integer> places, List<BoundCall> all) {
        this.places = List.copyOf(places);
        calls = places.stream().map(all::get).toList();
        AggregateFunction.Binding binding = calls.get(0).binding();
        codec = new RowCodec(binding.arguments());
        seen = binding.state().bags(binding.name() + ".seen", 1, 0);
    }

    /** The sets of two or more calls that can share their values. */
    static List<SharedDistinct> among(List<BoundCall> calls) {
        Map<List<Integer>, List<Integer>> byColumns = new LinkedHashMap<>();
        for (int place = 0; place < calls.size(); place++) {
            BoundCall call = calls.get(place);
            if (call.dropsDuplicates()
                    && call.binding().appendOnly()
                    && call.binding().arguments().stream().noneMatch(Aggregations::hasManyForms)) {
                byColumns
                        .computeIfAbsent(call.columns(), columns -> new ArrayList<>())
                        .add(place);
            }
        }
        return byColumns.values().stream()
                .flatMap(places -> Lists.partition(places, MOST_CALLS).stream())
                .filter(places -> places.size() > 1)
                .map(places -> new SharedDistinct(places, calls))
                .toList();
    }

    /** Where its calls are among those of the aggregate. */
    List<Integer> places() {
        return places;
    }

    /** Shows each call the values that are new to it. The accumulators are the whole aggregate's. */
    void add(Delta delta, GroupedRows live, List<Accumulator> accumulators) {
        long[] wanted = new long[delta.size()];
        for (int bit = 0; bit < calls.size(); bit++) {
            GroupedRows selected = calls.get(bit).select(delta, live);
            for (int i = 0; i < selected.count; i++) {
                wanted[selected.rows[i]] |= 1L << bit;
            }
        }
        List<Column> arguments = delta.columns(calls.get(0).columns());
        GroupedRows input = withBits(live.keys, live.slots, arguments, wanted);
        Keys values = codec.keys(input.arguments, input.count);
        GroupedRows fresh = withBits(input.keys, input.slots, input.arguments, unseen(input, values));
        seen.add(fresh.keys, 0, codec.keys(fresh.arguments, fresh.count).encoded(), fresh.weights);

        long[] ones = new long[fresh.count];
        Arrays.fill(ones, 1);
        for (int bit = 0; bit < calls.size(); bit++) {
            int[] rows = new int[fresh.count];
            int count = 0;
            for (int row = 0; row < fresh.count; row++) {
                rows[count] = row;
                count += (int) (fresh.weights[row] >>> bit) & 1;
            }
            accumulators
                    .get(places.get(bit))
                    .add(new GroupedRows(rows, count, fresh.keys, fresh.slots, fresh.arguments, ones));
        }
    }

    /** For each row, those of its bits that neither the state nor an earlier row has for its group and value. */
    private long[] unseen(GroupedRows input, Keys values) {
        int[] first = Consolidation.firstOccurrences(input.keys, values);
        int[] entries = new int[input.count];
        int[] rows = new int[input.count];
        int count = 0;
        for (int row = 0; row < input.count; row++) {
            // A first occurrence reads back the new number, with no branch to mispredict.
            entries[row] = count;
            entries[row] = entries[first[row]];
            rows[count] = row;
            count += first[row] == row ? 1 : 0;
        }
        long[] known =
                seen.weights(input.keys.take(rows, count), 0, values.encoded().take(rows, count));
        long[] unseen = new long[input.count];
        for (int row = 0; row < input.count; row++) {
            unseen[row] = input.weights[row] & ~known[entries[row]];
            known[entries[row]] |= unseen[row];
        }
        return unseen;
    }

    /** The rows that have any bit, dense, with their bits as weights. */
    private static GroupedRows withBits(Keys keys, int[] slots, List<Column> arguments, long[] bits) {
        int[] rows = new int[bits.length];
        int count = 0;
        for (int row = 0; row < bits.length; row++) {
            rows[count] = row;
            count += bits[row] == 0 ? 0 : 1;
        }
        return new GroupedRows(rows, count, keys, slots, arguments, bits).dense();
    }
}
