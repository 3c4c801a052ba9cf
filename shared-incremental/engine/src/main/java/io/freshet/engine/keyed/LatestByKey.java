package io.freshet.engine.keyed;

import com.google.common.collect.Lists;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Buckets;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Scatter;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.Keys;
import io.freshet.engine.row.OpenRowCodec;
import io.freshet.engine.row.RowCodec;
import io.freshet.engine.state.OrderedStateMap;
import io.freshet.engine.state.StateMap;
import io.freshet.engine.type.Type;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Shows, for each key, the live row that arrived last.
 *
 * <p>Over an append-only input it stores just that row. Otherwise it stores every live row in order of arrival, so that a
 * retraction can bring back the one before; a change then costs O(log n) in the rows of its key.
 */
public final class LatestByKey implements Operator {
    private static final RowCodec ENTRY = new RowCodec(List.of(Type.BIGINT, Type.BIGINT));
    private static final BytesColumn NO_VALUE = new BytesColumn(1, new boolean[] {true}, new int[2], new byte[0]);

    private final PlanNode.LatestByKey node;
    private final Scratch scratch;
    private final OpenRowCodec rowCodec;
    private final RowCodec keyCodec;
    private final StateMap latest;
    private final OrderedStateMap entries;
    private final OrderedStateMap byArrival;

    public LatestByKey(PlanNode.LatestByKey node, OperatorContext context) {
        this.node = node;
        scratch = context.scratch();
        latest = context.state().map("latest");
        entries = context.state().orderedMap("entries");
        byArrival = context.state().orderedMap("arrivals");
        rowCodec = new OpenRowCodec(node.types());
        keyCodec = new RowCodec(node.key().stream().map(node.types()::get).toList());
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        return new Buckets(inputs.get(0), node.types(), node.key(), scratch).flatMap(this::apply);
    }

    private List<Delta> apply(Delta bucket) {
        Keys keys = keyCodec.keys(bucket.columns(node.key()), bucket.size());
        BytesColumn rows = rowCodec.encode(bucket.columns(), bucket.size());
        int[] firstOfKey = Consolidation.firstOccurrences(keys);
        int[] leaders = IntStream.range(0, bucket.size())
                .filter(row -> firstOfKey[row] == row)
                .toArray();
        Keys distinct = keys.take(leaders, leaders.length);
        if (node.appendOnlyInput()) {
            int[] last = new int[bucket.size()];
            for (int row = 0; row < bucket.size(); row++) {
                last[firstOfKey[row]] = row;
            }
            BytesColumn before = latest.get(distinct);
            BytesColumn after =
                    rows.take(Arrays.stream(leaders).map(row -> last[row]).toArray(), leaders.length);
            latest.put(distinct, after);
            return difference(before, after);
        }
        Newest before = newest(distinct);
        long[] firstFree = new long[bucket.size()];
        Arrays.setAll(firstFree, row -> before.arrivals()[Arrays.binarySearch(leaders, firstOfKey[row])] + 1);
        store(bucket, keys, rows, firstFree);
        return difference(before.rows(), newest(distinct).rows());
    }

    /** Applies each distinct row's net change. One that gains copies counts as arriving where it was last added. */
    private void store(Delta bucket, Keys allKeys, BytesColumn allRows, long[] firstFree) {
        int[] first = Consolidation.firstOccurrences(Keys.of(allRows));
        long[] net = new long[first.length];
        int[] lastAdded = new int[first.length];
        for (int row = 0; row < first.length; row++) {
            net[first[row]] += bucket.weight(row);
            if (bucket.weight(row) > 0) {
                lastAdded[first[row]] = row;
            }
        }
        int[] changed =
                IntStream.range(0, net.length).filter(row -> net[row] != 0).toArray();
        int size = changed.length;
        Keys keys = allKeys.take(changed, size);
        BytesColumn rows = allRows.take(changed, size);
        List<Column> old = ENTRY.decode(entries.get(keys, rows));
        long[] oldArrivals = ((LongColumn) old.get(1)).values();
        long[] copies = new long[size];
        long[] arrivals = new long[size];
        int[] survivors = new int[size];
        for (int index = 0; index < size; index++) {
            int row = changed[index];
            copies[index] = ((LongColumn) old.get(0)).get(index) + net[row];
            arrivals[index] = net[row] > 0 ? firstFree[row] + lastAdded[row] : oldArrivals[index];
            survivors[index] = copies[index] > 0 ? index : -1;
        }
        BytesColumn values =
                ENTRY.encode(List.of(new LongColumn(size, null, copies), new LongColumn(size, null, arrivals)), size);
        entries.put(keys, rows, values.take(survivors, size));
        // Arrivals count from 1, so removing arrival 0 for a new row removes nothing.
        byArrival.put(keys, sortKeys(oldArrivals, size), NO_VALUE.take(new int[size], size));
        byArrival.put(keys, sortKeys(arrivals, size), rows.take(survivors, size));
    }

    private static BytesColumn sortKeys(long[] arrivals, int size) {
        ByteBuffer bytes = ByteBuffer.allocate(size * Long.BYTES);
        bytes.asLongBuffer().put(arrivals, 0, size);
        return new BytesColumn(
                size,
                null,
                IntStream.rangeClosed(0, size).map(row -> row * Long.BYTES).toArray(),
                bytes.array());
    }

    private Newest newest(Keys keys) {
        BytesColumn.Builder rows = new BytesColumn.Builder(keys.size());
        BytesColumn.Builder sortKeys = new BytesColumn.Builder(keys.size());
        byte[] none = new byte[Long.BYTES];
        for (int row = 0; row < keys.size(); row++) {
            try (OrderedStateMap.Cursor cursor = byArrival.entries(keys, row, null, true)) {
                if (cursor.next()) {
                    cursor.appendValue(rows);
                    cursor.appendSortKey(sortKeys);
                } else {
                    rows.appendNull();
                    sortKeys.append(none);
                }
            }
        }
        long[] arrivals = new long[keys.size()];
        ByteBuffer.wrap(sortKeys.build().bytes()).asLongBuffer().get(arrivals);
        return new Newest(rows.build(), arrivals);
    }

    private List<Delta> difference(BytesColumn before, BytesColumn after) {
        List<Delta> changes = new ArrayList<>(Lists.transform(onlyIn(before, after), Delta::negate));
        changes.addAll(onlyIn(after, before));
        return changes;
    }

    private List<Delta> onlyIn(BytesColumn side, BytesColumn other) {
        int[] rows = IntStream.range(0, side.size())
                .filter(row -> !side.isNull(row) && (other.isNull(row) || !side.sameBytes(row, other, row)))
                .toArray();
        return Scatter.batches(Delta.inserts(side.size(), rowCodec.decode(side)), rows, rows.length);
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Newest(BytesColumn rows, long[] arrivals) {}
}
