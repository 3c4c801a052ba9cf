package io.freshet.iceberg.edit;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Layout;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.read.Bounds;
import io.freshet.iceberg.read.LiveFile;
import io.freshet.iceberg.schema.BoundColumn;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The keys that an edit touches, by which files and batches are passed over: for each key column their span and, if the
 * edit is small, their very values.
 */
final class KeyRange {
    private static final int MOST_LISTED_ROWS = 10_000;

    private final List<Span> spans = new ArrayList<>();

    /** One key column. Its {@code buckets} are those of its values, by transform, as far as they have been asked for. */
    private record Span(
            int keyIndex,
            BoundColumn column,
            Bounds bounds,
            @Nullable NavigableSet<Object> values,
            Map<Transform<?, ?>, Set<Object>> buckets) {}

    KeyRange(List<Delta> changes, List<Integer> key, List<BoundColumn> columns) {
        for (int index = 0; index < key.size(); index++) {
            BoundColumn column = columns.get(key.get(index));
            // Statistics leave NULL out, and only an identifier field is sure to have none.
            Bounds bounds = column.field().isRequired() && isRanged(column.type())
                    ? boundsOf(changes, key.get(index), column)
                    : null;
            if (bounds != null) {
                spans.add(new Span(
                        index,
                        column,
                        bounds,
                        valuesOf(changes, key.get(index), column, bounds.order()),
                        new HashMap<>()));
            }
        }
    }

    boolean mayBeIn(LiveFile file) {
        return spans.stream()
                .allMatch(span ->
                        admits(Bounds.of(file.file(), span.column().field()), span) && sharesBucket(file, span));
    }

    boolean mayBeIn(Delta keyColumns) {
        return spans.stream()
                .allMatch(span -> admits(boundsOf(List.of(keyColumns), span.keyIndex(), span.column()), span));
    }

    private static boolean admits(@Nullable Bounds stored, Span span) {
        if (stored == null) {
            return true;
        }
        if (span.values() == null) {
            return stored.overlaps(span.bounds());
        }
        Object least = span.values().ceiling(stored.lower());
        return least != null && stored.order().compare(least, stored.upper()) <= 0;
    }

    /** Statistics say all that any other transform would. */
    @SuppressWarnings("unchecked") // A transform takes the values of its source field.
    private static boolean sharesBucket(LiveFile file, Span span) {
        Set<Object> values = span.values();
        NestedField source = span.column().field();
        List<PartitionField> fields = file.spec().fields();
        for (int index = 0; values != null && index < fields.size(); index++) {
            Transform<Object, Object> transform =
                    (Transform<Object, Object>) fields.get(index).transform();
            if (fields.get(index).sourceId() == source.fieldId()
                    && transform.toString().startsWith("bucket[")) {
                Set<Object> buckets = span.buckets()
                        .computeIfAbsent(
                                transform,
                                unused -> values.stream()
                                        .map(transform.bind(source.type()))
                                        .collect(Collectors.toSet()));
                if (!buckets.contains(file.file().partition().get(index, Object.class))) {
                    return false;
                }
            }
        }
        return true;
    }

    private static @Nullable NavigableSet<Object> valuesOf(
            List<Delta> changes, int index, BoundColumn column, Comparator<Object> order) {
        if (changes.stream().mapToLong(Delta::size).sum() > MOST_LISTED_ROWS) {
            return null;
        }
        NavigableSet<Object> values = new TreeSet<>(order);
        for (Delta delta : changes) {
            for (int row = 0; row < delta.size(); row++) {
                values.add(valueOf(column, delta.column(index), row));
            }
        }
        return values;
    }

    private static boolean isRanged(Type type) {
        return type.kind() == Kind.VARCHAR || (type.layout() == Layout.LONG && type.kind() != Kind.BOOLEAN);
    }

    private static @Nullable Bounds boundsOf(List<Delta> changes, int index, BoundColumn bound) {
        Bounds span = null;
        for (Delta delta : changes) {
            Column column = delta.column(index);
            int least = 0;
            int most = 0;
            for (int row = 1; row < delta.size(); row++) {
                least = compare(column, row, least) < 0 ? row : least;
                most = compare(column, row, most) > 0 ? row : most;
            }
            if (delta.size() > 0) {
                Bounds part =
                        Bounds.between(valueOf(bound, column, least), valueOf(bound, column, most), bound.field());
                span = span == null ? part : span.union(part);
            }
        }
        return span;
    }

    private static int compare(Column column, int row, int other) {
        return column instanceof BytesColumn bytes
                ? bytes.compare(row, bytes, other)
                : Long.compare(((LongColumn) column).get(row), ((LongColumn) column).get(other));
    }

    private static Object valueOf(BoundColumn bound, Column column, int row) {
        if (column instanceof BytesColumn bytes) {
            return bytes.string(row);
        }
        long value = ((LongColumn) column).get(row);
        return switch (bound.field().type().typeId()) {
            case INTEGER, DATE -> Integer.valueOf((int) value);
            case DECIMAL -> BigDecimal.valueOf(value, bound.type().scale());
            default -> Long.valueOf(value);
        };
    }
}
