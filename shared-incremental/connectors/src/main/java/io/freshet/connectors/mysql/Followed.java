package io.freshet.connectors.mysql;

import io.freshet.connectors.cdc.ChangeSink;
import io.freshet.connectors.cdc.TextRow;
import io.freshet.engine.capture.UpstreamTable;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table whose layout is known at the place that the log has been read to. */
final class Followed {
    private final Layout layout;
    private final UpstreamTable table;
    private final List<Integer> key;
    private final TextRow row;
    private @Nullable Object @Nullable [] lastChanged;

    Followed(Layout layout) {
        this.layout = layout;
        table = layout.describe();
        key = layout.keyPositions();
        row = new TextRow(layout.columns().size());
    }

    Layout layout() {
        return layout;
    }

    UpstreamTable table() {
        return table;
    }

    void upsert(@Nullable Object[] values, ChangeSink sink) throws IOException {
        for (int index = 0; index < values.length; index++) {
            Cells.put(layout.columns().get(index), values[index], row, index);
        }
        sink.upsert(table, row);
    }

    void update(@Nullable Object[] before, @Nullable Object[] after, ChangeSink sink) throws IOException {
        if (key.stream().anyMatch(index -> !Objects.deepEquals(before[index], after[index]))) {
            delete(before, sink);
        }
        upsert(after, sink);
    }

    void delete(@Nullable Object[] values, ChangeSink sink) throws IOException {
        for (int index = 0; index < values.length; index++) {
            Cells.put(layout.columns().get(index), key.contains(index) ? values[index] : null, row, index);
        }
        sink.delete(table, row);
    }

    /** A row's key as SQL literals. */
    List<String> keyOf(@Nullable Object[] values) {
        return key.stream()
                .map(index -> Cells.literal(layout.columns().get(index), Objects.requireNonNull(values[index])))
                .toList();
    }

    /** Notes the row that the log has last changed, or that all such changes are known to be visible. */
    void changed(@Nullable Object @Nullable [] values) {
        lastChanged = values;
    }

    Optional<List<String>> lastChangedKey() {
        return lastChanged == null ? Optional.empty() : Optional.of(keyOf(lastChanged));
    }
}
