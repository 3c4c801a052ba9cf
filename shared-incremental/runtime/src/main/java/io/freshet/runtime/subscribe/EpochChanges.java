package io.freshet.runtime.subscribe;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.io.FileStore;
import io.freshet.engine.sink.ChangeBatch;
import io.freshet.engine.type.Schema;
import io.freshet.runtime.outbox.ChangeBatches;
import io.freshet.runtime.outbox.ChangeFile;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The net changes of one checkpoint. It may be sent to any process that sees the warehouse.
 *
 * @param millis when the checkpoint was taken, since 1970
 * @param schema the relation's columns
 */
public record EpochChanges(long epoch, long millis, FileStore store, Schema schema, List<ChangeFile> files)
        implements Serializable {
    public EpochChanges {
        files = List.copyOf(files);
    }

    /** The changes as rows of {@link ChangeFeed#columns}, each with weight 1, always in the same order. */
    public DeltaStream read() {
        ChangeBatches batches = new ChangeBatches(store, schema, files);
        return new DeltaStream() {
            @Override
            public @Nullable Delta next() {
                return batches.hasNext() ? rowsOf(requireNonNull(batches.next()), millis, epoch) : null;
            }

            @Override
            public void close() {
                batches.close();
            }
        };
    }

    static Delta rowsOf(ChangeBatch batch, @Nullable Long millis, long epoch) {
        Delta marks = JavaValues.inserts(
                ChangeFeed.MARKS.types(),
                batch.ops().stream()
                        .map(op -> Arrays.<@Nullable Object>asList(op.label(), millis, epoch))
                        .toList());
        return marks.withColumns(ImmutableList.<Column>builder()
                .addAll(batch.columns())
                .addAll(marks.columns())
                .build());
    }
}
