package io.freshet.engine.state;

import static io.freshet.engine.state.Texts.column;
import static io.freshet.engine.state.Texts.keys;
import static io.freshet.engine.state.Texts.texts;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One table of each shape as plain collections. It makes random changes to itself and to real state, and compares. */
final class StateModel {
    private static final int BAGS = 3;
    private static final int APPEND_ONLY_BAG = 2;
    private static final List<String> KEYS = Stream.concat(
                    Stream.of("", "\0", "\u00ff", "\u00ff\u00ff"), Texts.numbered("k", 40).stream())
            .toList();

    private final Map<String, String> map = new HashMap<>();
    private final Map<String, TreeMap<String, String>> ordered = new HashMap<>();
    private final Map<String, Map<String, Long>> multimap = new HashMap<>();
    private final Map<List<Object>, Map<String, Long>> bags = new HashMap<>();

    StateModel copy() {
        StateModel copy = new StateModel();
        copy.map.putAll(map);
        ordered.forEach((key, entries) -> copy.ordered.put(key, new TreeMap<>(entries)));
        multimap.forEach((key, values) -> copy.multimap.put(key, new HashMap<>(values)));
        bags.forEach((key, values) -> copy.bags.put(key, new HashMap<>(values)));
        return copy;
    }

    void change(Partitions partitions, Random random) {
        List<String> all = draw(random.nextInt(120), () -> KEYS.get(random.nextInt(1 + random.nextInt(KEYS.size()))));
        for (int partition = 0; partition < partitions.count(); partition++) {
            List<String> keys = owned(all, partitions, partition);
            PartitionState state = partitions.get(partition);
            changeMaps(state, keys, random);
            changeMultimap(state.multimap("multimap"), keys, random);
            changeBags(bagsOf(state), keys, random);
        }
    }

    private void changeMaps(PartitionState state, List<String> keys, Random random) {
        List<String> values = draw(keys.size(), () -> random.nextInt(3) == 0 ? null : value(random));
        List<String> sortKeys = draw(keys.size(), () -> sortKey(random));
        state.map("map").put(keys(keys), column(values));
        state.orderedMap("ordered").put(keys(keys), column(sortKeys), column(values));
        for (int row = 0; row < keys.size(); row++) {
            String value = values.get(row);
            map.compute(keys.get(row), (key, old) -> value);
            entries(keys.get(row)).compute(sortKeys.get(row), (key, old) -> value);
        }
    }

    private void changeMultimap(StateMultimap table, List<String> keys, Random random) {
        List<String> values = draw(keys.size(), () -> value(random));
        long[] weights = new long[keys.size()];
        long[] expected = new long[keys.size()];
        for (int row = 0; row < weights.length; row++) {
            Map<String, Long> bag = multimap.computeIfAbsent(keys.get(row), key -> new HashMap<>());
            weights[row] = weight(bag, values.get(row), random);
            expected[row] = add(bag, values.get(row), weights[row]);
        }
        assertThat(table.add(keys(keys), column(values), weights)).isEqualTo(expected);
    }

    private void changeBags(StateBags table, List<String> keys, Random random) {
        int index = random.nextInt(BAGS);
        List<String> values = draw(keys.size(), () -> value(random));
        long[] weights = new long[keys.size()];
        long[] filled = new long[keys.size()];
        for (int row = 0; row < weights.length; row++) {
            Map<String, Long> bag = bag(keys.get(row), index);
            weights[row] = index == APPEND_ONLY_BAG ? random.nextInt(3) : weight(bag, values.get(row), random);
            add(bag, values.get(row), weights[row]);
            filled[row] = filled(keys.get(row));
        }
        StateBags.Probe probe = table.add(keys(keys), index, column(values), weights);
        assertThat(IntStream.range(0, keys.size()).mapToLong(probe::filled).toArray())
                .isEqualTo(filled);
        if (index != APPEND_ONLY_BAG) {
            assertThat(table.weights(keys(keys), index, column(values)))
                    .isEqualTo(IntStream.range(0, keys.size())
                            .mapToLong(row -> bag(keys.get(row), index).getOrDefault(values.get(row), 0L))
                            .toArray());
        }
    }

    void verify(Partitions partitions, Random random) {
        for (int partition = 0; partition < partitions.count(); partition++) {
            List<String> keys = owned(KEYS, partitions, partition);
            PartitionState state = partitions.get(partition);
            verifyMap(state.map("map"), keys);
            verifyOrdered(state.orderedMap("ordered"), keys, random);
            verifyMultimap(state.multimap("multimap"), keys);
            verifyBags(bagsOf(state), keys);
        }
    }

    private void verifyMap(StateMap table, List<String> keys) {
        assertThat(texts(table.get(keys(keys))))
                .isEqualTo(keys.stream().map(map::get).toList());
        Map<String, String> scanned = new HashMap<>();
        table.forEach((found, values) -> {
            List<String> foundKeys = texts(found);
            List<String> foundValues = texts(values);
            for (int row = 0; row < found.size(); row++) {
                assertThat(scanned.put(foundKeys.get(row), foundValues.get(row)))
                        .isNull();
            }
        });
        assertThat(scanned).isEqualTo(Maps.filterKeys(map, keys::contains));
        assertThat(table.isEmpty()).isEqualTo(scanned.isEmpty());
    }

    private void verifyOrdered(OrderedStateMap table, List<String> keys, Random random) {
        Keys encoded = keys(keys);
        List<String> sortKeys = draw(keys.size(), () -> sortKey(random));
        List<String> found = texts(table.get(encoded, column(sortKeys)));
        for (int row = 0; row < keys.size(); row++) {
            NavigableMap<String, String> expected = entries(keys.get(row));
            assertThat(found.get(row)).isEqualTo(expected.get(sortKeys.get(row)));
            boolean descending = random.nextBoolean();
            String from = random.nextBoolean() ? null : sortKeys.get(row);
            expected = descending ? expected.descendingMap() : expected;
            expected = from == null ? expected : expected.tailMap(from, true);
            BytesColumn.Builder walked = new BytesColumn.Builder(4);
            try (OrderedStateMap.Cursor cursor =
                    table.entries(encoded, row, from == null ? null : Texts.bytes(from), descending)) {
                while (cursor.next()) {
                    cursor.appendSortKey(walked);
                    cursor.appendValue(walked);
                }
            }
            assertThat(texts(walked.build()))
                    .isEqualTo(expected.entrySet().stream()
                            .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
                            .toList());
        }
    }

    private void verifyMultimap(StateMultimap table, List<String> keys) {
        Map<String, Map<String, Long>> scanned = new HashMap<>();
        table.forEach((found, values, weights) -> {
            List<String> foundKeys = texts(found);
            List<String> foundValues = texts(values);
            for (int row = 0; row < found.size(); row++) {
                add(
                        scanned.computeIfAbsent(foundKeys.get(row), key -> new HashMap<>()),
                        foundValues.get(row),
                        weights[row]);
            }
        });
        assertThat(table.isEmpty()).isEqualTo(scanned.isEmpty());
        Keys encoded = keys(keys);
        for (int row = 0; row < keys.size(); row++) {
            Map<String, Long> walked = new HashMap<>();
            try (StateMultimap.Cursor cursor = table.values(encoded, row)) {
                while (cursor.next()) {
                    BytesColumn.Builder value = new BytesColumn.Builder(1);
                    cursor.appendValue(value);
                    assertThat(walked.put(texts(value.build()).get(0), cursor.weight()))
                            .isNull();
                }
            }
            assertThat(walked)
                    .isEqualTo(multimap.getOrDefault(keys.get(row), Map.of()))
                    .isEqualTo(scanned.getOrDefault(keys.get(row), Map.of()));
        }
    }

    private void verifyBags(StateBags table, List<String> keys) {
        StateBags.Probe probe = table.find(keys(keys));
        BagCursor cursor = new BagCursor();
        for (int row = 0; row < keys.size(); row++) {
            assertThat(probe.filled(row)).isEqualTo(filled(keys.get(row)));
            for (int index = 0; index < BAGS; index++) {
                probe.open(row, index, cursor);
                assertThat(walk(cursor)).isEqualTo(bag(keys.get(row), index));
                cursor.rewind();
                assertThat(walk(cursor)).isEqualTo(bag(keys.get(row), index));
            }
        }
    }

    private static Map<String, Long> walk(BagCursor cursor) {
        Map<String, Long> values = new HashMap<>();
        while (cursor.next()) {
            values.merge(Texts.text(cursor.array(), cursor.offset(), cursor.length()), cursor.weight(), Long::sum);
        }
        return values;
    }

    private static StateBags bagsOf(PartitionState state) {
        return state.bags("bags", BAGS, 1L << APPEND_ONLY_BAG);
    }

    private TreeMap<String, String> entries(String key) {
        return ordered.computeIfAbsent(key, absent -> new TreeMap<>());
    }

    private Map<String, Long> bag(String key, int index) {
        return bags.computeIfAbsent(List.of(key, index), absent -> new HashMap<>());
    }

    private long filled(String key) {
        return IntStream.range(0, BAGS)
                .mapToLong(index -> bag(key, index).isEmpty() ? 0 : 1L << index)
                .sum();
    }

    /** Usually removes a value that is there, so that bags empty as well as fill. */
    private static long weight(Map<String, Long> bag, String value, Random random) {
        return bag.containsKey(value) && random.nextInt(4) > 0 ? -bag.get(value) : random.nextInt(5) - 2;
    }

    private static long add(Map<String, Long> bag, String value, long weight) {
        long sum = bag.getOrDefault(value, 0L) + weight;
        bag.compute(value, (key, old) -> sum == 0 ? null : sum);
        return sum;
    }

    private static String value(Random random) {
        int number = random.nextInt(1 + random.nextInt(12));
        return String.valueOf((char) (255 - number)).repeat(number / 2 * 30);
    }

    private static String sortKey(Random random) {
        return String.join("", draw(random.nextInt(4), () -> String.valueOf("\0a\u00ff".charAt(random.nextInt(3)))));
    }

    private static List<String> draw(int count, Supplier<String> source) {
        return Stream.generate(source).limit(count).toList();
    }

    private static List<String> owned(List<String> keys, Partitions partitions, int partition) {
        return Arrays.stream(partitions.rowsOf(keys(keys), partition))
                .mapToObj(keys::get)
                .toList();
    }
}
