package io.freshet.engine.time;

import com.google.common.primitives.Ints;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.row.KeyGroups;
import io.freshet.engine.row.Keys;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A partition's weighted payloads in the order of their times. Each key group has a queue of its own, so that it moves with
 * the group. Finding that nothing is due reads no state.
 */
final class Timers {
    /** For each key group, a key that belongs to it. */
    private static final Keys GROUP_KEYS = groupKeys();

    private static final int MOST_GATHERED = 1024;

    private final SortedRows queues;
    private final KeyGroups groups;

    /** No timer of a group is earlier than this. */
    private final long[] earliest = new long[KeyGroups.COUNT];

    private KeyBunches gathered = new KeyBunches();

    Timers(OperatorContext context, String name) {
        queues = new SortedRows(context, name);
        groups = KeyGroups.ofPartition(context.partition(), context.partitions());
        Arrays.fill(earliest, Long.MAX_VALUE);
        findEarliest(IntStream.range(groups.first(), groups.end()).toArray());
    }

    private static Keys groupKeys() {
        byte[][] keys = new byte[KeyGroups.COUNT][];
        for (int number = 0, found = 0; found < keys.length; number++) {
            byte[] key = Ints.toByteArray(number);
            int group = KeyGroups.groupOf(Keys.hash(key, 0, key.length));
            if (keys[group] == null) {
                keys[group] = key;
                found++;
            }
        }
        BytesColumn.Builder column = new BytesColumn.Builder(keys.length);
        Stream.of(keys).forEach(column::append);
        return Keys.of(column.build());
    }

    private void findEarliest(int[] some) {
        SortedRows.Entries first = queues.nearest(GROUP_KEYS.take(some, some.length), row -> null, false);
        for (int index = 0; index < some.length; index++) {
            earliest[some[index]] = first.sortKeys().isNull(index) ? Long.MAX_VALUE : first.time(index);
        }
    }

    /** Adds weights to payloads, which live in the key groups of their owners. */
    void add(Keys owners, long[] times, BytesColumn payloads, long[] weights) {
        queues.add(
                queuesOf(groupsOf(owners), times),
                SortedRows.sortKeys(SortedRows.orders(times, owners.size()), payloads),
                weights);
    }

    /** Makes sure that each key has a timer at its time. A repeat adds nothing. */
    void wake(Keys keys, long[] times) {
        wake(groupsOf(keys), times, KeyBunches.singly(keys));
    }

    /**
     * Has each key woken at its time, or less than a width later. Many keys share a timer, which is far cheaper, but a repeat
     * takes room again. The step must end with {@link #wakeBefore}.
     */
    void wakeTogether(Keys keys, long[] times, long width) {
        gathered.add(keys, times, width);
        if (gathered.size() >= MOST_GATHERED) {
            storeGathered();
        }
    }

    private void storeGathered() {
        if (gathered.size() > 0) {
            wake(gathered.groups(), gathered.times(), gathered.payloads());
            gathered = new KeyBunches();
        }
    }

    private void wake(int[] ownGroups, long[] times, BytesColumn bunches) {
        queues.addMissing(
                queuesOf(ownGroups, times), SortedRows.sortKeys(SortedRows.orders(times, ownGroups.length), bunches));
    }

    private static int[] groupsOf(Keys owners) {
        return IntStream.range(0, owners.size()).map(owners::group).toArray();
    }

    private Keys queuesOf(int[] ownGroups, long[] times) {
        for (int row = 0; row < ownGroups.length; row++) {
            earliest[ownGroups[row]] = Math.min(earliest[ownGroups[row]], times[row]);
        }
        return GROUP_KEYS.take(ownGroups, ownGroups.length);
    }

    /** Removes the timers below a time as it is pulled, and gives what a function makes of each batch of them. */
    DeltaStream takeBefore(long limit, Function<SortedRows.Entries, Delta> function) {
        int[] due = IntStream.range(groups.first(), groups.end())
                .filter(group -> earliest[group] < limit)
                .toArray();
        Keys keys = GROUP_KEYS.take(due, due.length);
        SortedRows.Ranges ranges = queues.new Ranges(keys, row -> new byte[0], row -> SortedRows.order(limit));
        return () -> {
            SortedRows.Entries entries = ranges.next();
            if (entries == null) {
                findEarliest(due);
                return null;
            }
            queues.remove(keys.take(entries.owners(), entries.size()), entries.sortKeys());
            return function.apply(entries);
        };
    }

    /** Hands over the keys that are to be woken below a time. */
    void wakeBefore(long limit, Consumer<Keys> action) {
        storeGathered();
        takeBefore(limit, entries -> {
                    KeyBunches.unpack(entries.rows(), keys -> {
                        int[] first = Consolidation.firstOccurrences(keys);
                        int[] distinct = Deltas.rows(first.length, row -> first[row] == row);
                        action.accept(keys.take(distinct, distinct.length));
                    });
                    return Delta.inserts(0, List.of());
                })
                .forEach(nothing -> {});
    }

    long earliest() {
        return Arrays.stream(earliest).min().orElseThrow();
    }
}
