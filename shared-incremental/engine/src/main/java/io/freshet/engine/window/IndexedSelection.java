package io.freshet.engine.window;

import com.google.common.primitives.Bytes;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.state.OrderedStateMap;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@link Selection} from a whole partition. All candidates are in a table, and only the best few are read. */
final class IndexedSelection implements Fold {
    private final Selection best;
    private final OrderedStateMap candidates;
    private @Nullable Partition partition;
    private boolean stale;

    IndexedSelection(Selection best, OrderedStateMap candidates) {
        this.best = best;
        this.candidates = candidates;
    }

    @Override
    public Keeping keeping() {
        return Keeping.CARRY;
    }

    @Override
    public void load(Partition newPartition, byte @Nullable [] saved, boolean growing) {
        partition = newPartition;
        stale = true;
    }

    @Override
    public byte[] save() {
        return refreshed().save();
    }

    @Override
    public void add(Row row, long position, int sign) {
        Selection.Candidate candidate = best.candidate(row, position);
        if (candidate != null) {
            candidates.put(
                    Objects.requireNonNull(partition).key,
                    Strings.column(Bytes.concat(candidate.size, row.sortKey())),
                    Strings.column(Strings.pack(List.of(candidate.size, candidate.value, candidate.identity)))
                            .take(new int[] {sign > 0 ? 0 : -1}, 1));
            stale = true;
        }
    }

    @Override
    public void appendResult(Row current, long position, boolean excluded, ColumnBuilder results) {
        refreshed().appendResult(current, position, excluded, results);
    }

    private Selection refreshed() {
        if (stale) {
            Partition own = Objects.requireNonNull(partition);
            BytesColumn.Builder saved = new BytesColumn.Builder(2);
            try (OrderedStateMap.Cursor cursor = candidates.entries(own.key, 0, null, best.sign < 0)) {
                while (saved.size() < best.deciding() && cursor.next()) {
                    cursor.appendValue(saved);
                }
            }
            best.load(own, Arrays.copyOf(saved.reserve(0), saved.position()), true);
            stale = false;
        }
        return best;
    }
}
