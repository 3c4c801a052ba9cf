package io.freshet.iceberg.edit;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Layout;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.read.Bounds;
import io.freshet.iceberg.schema.BoundColumn;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** The span of the keys that an edit touches, by which files and batches are passed over. */
final class KeyRange {
    private final List<Span> spans = new ArrayList<>();

    private record Span(int keyIndex, BoundColumn column, Bounds bounds) {}

    KeyRange(List<Delta> changes, List<Integer> key, List<BoundColumn> columns) {
        for (int index = 0; index < key.size(); index++) {
            BoundColumn column = columns.get(key.get(index));
            // Statistics leave NULL out, and only an identifier field is sure to have none.
            Bounds bounds = column.field().isRequired() && isRanged(column.type())
                    ? boundsOf(changes, key.get(index), column)
                    : null;
            if (bounds != null) {
                spans.add(new Span(index, column, bounds));
            }
        }
    }

    boolean mayBeIn(DataFile file) {
        return spans.stream()
                .allMatch(span -> admits(Bounds.of(file, span.column().field()), span));
    }

    boolean mayBeIn(Delta keyColumns) {
        return spans.stream()
                .allMatch(span -> admits(boundsOf(List.of(keyColumns), span.keyIndex(), span.column()), span));
    }

    private static boolean admits(@Nullable Bounds stored, Span span) {
        return stored == null || stored.overlaps(span.bounds());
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
