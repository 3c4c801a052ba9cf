package io.freshet.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PagedTreeTest {
    @TempDir
    Path directory;

    private final NavigableMap<String, String> model = new TreeMap<>();

    /** Long keys that share a long prefix make a deep tree, whose separators overflow too. */
    @ParameterizedTest
    @CsvSource({"1, 0, 40", "2, 590, 40", "3, 5000, 9000", "4, 0, 1500"})
    void equalsASortedMapAsItFillsAndEmptiesAndReusesEveryPage(long seed, int sharedBytes, int valueBytes) {
        Random random = new Random(seed);
        int keys = 200_000 / (sharedBytes / 10 + valueBytes / 10 + 40);
        try (NodeCache cache = new NodeCache(new Scratch(new MemoryBudget(0), directory), bytes -> {})) {
            PagedTree tree = new PagedTree(cache);
            for (int removalsInTen : new int[] {1, 5, 9, 2}) {
                for (int change = 0; change < 2 * keys; change++) {
                    int number = random.nextInt(keys);
                    String key = "\u00f0".repeat(number % 3 == 0 ? 0 : sharedBytes) + number + "k".repeat(number % 23);
                    change(
                            tree,
                            key,
                            random.nextInt(10) < removalsInTen
                                    ? null
                                    : change + "v".repeat(random.nextInt(valueBytes)));
                }
                verifyWalks(tree, random);
            }
            PagedTree dropped = new PagedTree(cache);
            model.forEach((key, value) -> {
                dropped.find(span(key));
                dropped.put(span(key), span(value));
            });
            dropped.drop();
            List.copyOf(model.keySet()).forEach(key -> change(tree, key, null));
            verifyWalks(tree, random);

            long bytes = cache.file().bytes();
            for (long page = 1; page < bytes / Node.BYTES; page++) {
                cache.file().allocate();
            }
            assertThat(cache.file().bytes())
                    .as("all pages but the root were free")
                    .isEqualTo(bytes);
        }
    }

    private void change(PagedTree tree, String key, String value) {
        String old = value == null ? model.remove(key) : model.put(key, value);
        assertThat(tree.find(span(key))).isEqualTo(old != null);
        if (old != null) {
            Span stored = new Span();
            tree.readValue(stored);
            assertThat(text(stored)).isEqualTo(old);
            assertThat(tree.valueLength()).isEqualTo(old.length());
        }
        if (value != null) {
            tree.put(span(key), span(value));
        } else if (old != null) {
            tree.remove();
        }
    }

    private void verifyWalks(PagedTree tree, Random random) {
        for (boolean descending : new boolean[] {false, true}) {
            NavigableMap<String, String> ordered = descending ? model.descendingMap() : model;
            assertThat(walk(tree, null, descending)).isEqualTo(List.copyOf(ordered.entrySet()));
            String from = random.nextBoolean() ? model.ceilingKey("3") : "3" + random.nextInt(10);
            if (from != null) {
                assertThat(walk(tree, span(from), descending))
                        .isEqualTo(List.copyOf(ordered.tailMap(from, true).entrySet()));
            }
        }
    }

    /** Looks elsewhere in the tree at every entry, which drives the walk's own nodes out of the cache. */
    private static List<Map.Entry<String, String>> walk(PagedTree tree, Span from, boolean descending) {
        List<Map.Entry<String, String>> entries = new ArrayList<>();
        tree.walk(from, descending, (key, value) -> {
            entries.add(Map.entry(text(key), text(value)));
            return tree.find(span(entries.get(entries.size() * 7919 % (entries.size() / 2 + 1))
                    .getKey()));
        });
        return entries;
    }

    private static Span span(String text) {
        Span span = new Span();
        span.set(Texts.bytes(text));
        return span;
    }

    private static String text(Span span) {
        return Texts.text(span.bytes, span.start, span.length);
    }
}
