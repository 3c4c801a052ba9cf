package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Changes as lines of text, each with its values, its op and its epoch. */
final class History {
    private History() {}

    /** The rows that remain after all changes. */
    static List<String> replay(List<String> changes) {
        return Iterables.getLast(states(changes), List.of());
    }

    /** The sorted rows after each epoch, whose changes must all have been possible in their turn. */
    static List<List<String>> states(List<String> changes) {
        Map<Long, List<List<String>>> byEpoch = changes.stream()
                .map(change -> List.of(change.split(" ")))
                .sorted(Comparator.comparing(History::inserts))
                .collect(Collectors.groupingBy(
                        change -> Long.valueOf(Iterables.getLast(change)), TreeMap::new, Collectors.toList()));
        List<String> live = new ArrayList<>();
        List<List<String>> states = new ArrayList<>();
        for (List<List<String>> epoch : byEpoch.values()) {
            for (List<String> change : epoch) {
                String values = String.join(" ", change.subList(0, change.size() - 2));
                assertThat(inserts(change) ? live.add(values) : live.remove(values))
                        .as("%s was there to delete in %s", values, changes)
                        .isTrue();
            }
            states.add(Rows.sorted(live));
        }
        return states;
    }

    static List<String> upTo(long epoch, List<String> changes) {
        return changes.stream()
                .filter(change -> Long.parseLong(change.substring(change.lastIndexOf(' ') + 1)) <= epoch)
                .toList();
    }

    private static boolean inserts(List<String> change) {
        return change.get(change.size() - 2).endsWith("Insert");
    }
}
