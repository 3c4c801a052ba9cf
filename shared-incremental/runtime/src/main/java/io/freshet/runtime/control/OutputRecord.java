package io.freshet.runtime.control;

import io.freshet.engine.state.StateFile;
import io.freshet.iceberg.maintain.TableRecord;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a job's result has got to.
 *
 * @param table absent if it has none, or nothing has been written since it was created or told to rebuild
 * @param index by stage id, the state files of the table's writer, which are of the same epoch as {@code table}
 * @param outbox the changes that come after those
 * @param rebuilt whether the job has started again from nothing, after its table had taken a result
 */
public record OutputRecord(
        @Nullable TableRecord table, Map<String, List<List<StateFile>>> index, OutboxRecord outbox, boolean rebuilt) {
    public static final OutputRecord NONE = new OutputRecord(null, Map.of(), OutboxRecord.EMPTY, false);

    public OutputRecord withOutbox(OutboxRecord newOutbox) {
        return new OutputRecord(table, index, newOutbox, rebuilt);
    }

    /** Whether the table's writer has had the whole result. */
    public boolean caughtUp() {
        return table != null && table.caughtUp();
    }

    /** What takes its place when the job starts again from nothing. */
    public OutputRecord restarted() {
        return new OutputRecord(null, Map.of(), OutboxRecord.EMPTY, rebuilt || caughtUp());
    }
}
