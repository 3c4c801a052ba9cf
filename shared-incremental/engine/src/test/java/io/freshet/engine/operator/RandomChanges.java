package io.freshet.engine.operator;

import io.freshet.engine.data.WeightedRow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A table that changes at random. Its changes hold duplicates, and removals before their additions. */
public final class RandomChanges {
    private final Random random;
    private final Supplier<List<Object>> newRow;
    private final boolean appendOnly;
    private final List<List<Object>> rows = new ArrayList<>();

    public RandomChanges(Random random, boolean appendOnly, Supplier<List<Object>> newRow) {
        this.random = random;
        this.appendOnly = appendOnly;
        this.newRow = newRow;
    }

    /** A number below a bound, or now and then NULL. */
    public static Long number(Random random, int bound) {
        return random.nextInt(7) == 0 ? null : (Long) (long) random.nextInt(bound);
    }

    public static Map<List<Object>, Long> counted(List<List<Object>> rows) {
        return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
    }

    public List<List<Object>> rows() {
        return rows;
    }

    public List<WeightedRow> next(int count) {
        List<WeightedRow> changes = new ArrayList<>();
        for (int change = 0; change < count; change++) {
            if (!appendOnly && !rows.isEmpty() && random.nextInt(5) < 2) {
                changes.add(new WeightedRow(rows.remove(random.nextInt(rows.size())), -1));
            } else {
                List<Object> row = !rows.isEmpty() && random.nextInt(8) == 0
                        ? rows.get(random.nextInt(rows.size()))
                        : newRow.get();
                int copies = random.nextInt(10) == 0 ? 3 : 1;
                rows.addAll(Collections.nCopies(copies, row));
                changes.add(new WeightedRow(row, copies));
            }
        }
        Collections.shuffle(changes, random);
        return changes;
    }

    public List<WeightedRow> removeAll() {
        List<WeightedRow> changes =
                rows.stream().map(row -> new WeightedRow(row, -1)).toList();
        rows.clear();
        return changes;
    }
}
