package io.freshet.engine.data;

import com.google.common.collect.Lists;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A row of Java values with its weight, in which tests write and read deltas. */
public record WeightedRow(List<Object> values, long weight) {
    public static WeightedRow of(long weight, Object... values) {
        return new WeightedRow(Arrays.asList(values), weight);
    }

    public static Delta delta(List<Type> types, List<WeightedRow> rows) {
        return new Delta(
                rows.size(),
                JavaValues.inserts(types, Lists.transform(rows, WeightedRow::values))
                        .columns(),
                rows.stream().mapToLong(WeightedRow::weight).toArray());
    }

    public static DeltaStream stream(List<Type> types, List<WeightedRow> rows, int batchRows) {
        return DeltaStream.of(Lists.partition(rows, batchRows).stream()
                .map(batch -> delta(types, batch))
                .toList());
    }

    /** The rows of a stream, in order. */
    public static List<WeightedRow> read(List<Type> types, DeltaStream stream) {
        List<WeightedRow> rows = new ArrayList<>();
        stream.forEach(delta -> {
            for (int row = 0; row < delta.size(); row++) {
                rows.add(new WeightedRow(JavaValues.row(types, delta.columns(), row), delta.weight(row)));
            }
        });
        return rows;
    }

    /** The total weight of each row that does not cancel. */
    public static Map<List<Object>, Long> net(List<WeightedRow> rows) {
        Map<List<Object>, Long> totals = new LinkedHashMap<>();
        rows.forEach(row -> totals.merge(row.values(), row.weight(), Long::sum));
        totals.values().removeIf(weight -> weight == 0);
        return totals;
    }
}
