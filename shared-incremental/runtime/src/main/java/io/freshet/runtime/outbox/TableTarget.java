package io.freshet.runtime.outbox;

import io.freshet.engine.data.Delta;
import io.freshet.engine.sink.ChangeBatch;
import io.freshet.engine.sink.Op;
import io.freshet.engine.sink.Sink;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.edit.Upsert;
import io.freshet.iceberg.edit.UpsertWriter;
import io.freshet.iceberg.write.WriteTarget;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.TableSink;
import io.freshet.runtime.deployment.Deployment;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Table;

/**
 * Delivers epochs to a plain table, each as one commit, the way that DML would. The table notes each sink's last epoch in
 * that commit, and ignores one that it has.
 */
public final class TableTarget implements Sink {
    private final TableSink sink;
    private final Deployment deployment;

    public TableTarget(TableSink sink, Deployment deployment) {
        this.sink = sink;
        this.deployment = deployment;
    }

    @Override
    public void deliver(long epoch, Iterator<ChangeBatch> changes) {
        Table table = load();
        Schema columns = sink.plan().schema();
        List<Integer> key = Objects.requireNonNullElse(sink.plan().key(), List.of());
        UpsertWriter writer = new UpsertWriter(WriteTarget.of(table), columns, key);
        UpsertWriter.Written written;
        try {
            changes.forEachRemaining(batch -> writer.write(weighted(batch)));
            written = writer.finish();
        } catch (RuntimeException e) {
            writer.abort();
            throw e;
        }
        Upsert.commit(
                table,
                columns.select(key),
                List.of(written),
                new Upsert.Batch(sink.id(), epoch),
                deployment.host().offload());
    }

    private Table load() {
        return deployment.tables().load((Definition.Located)
                deployment.control().latest().definitions().require(sink.tableId()));
    }

    private static Delta weighted(ChangeBatch batch) {
        return new Delta(
                batch.size(),
                batch.columns(),
                batch.ops().stream()
                        .mapToLong(op -> op == Op.INSERT || op == Op.UPDATE_INSERT ? 1 : -1)
                        .toArray());
    }

    @Override
    public boolean keyed() {
        return sink.plan().key() != null;
    }

    @Override
    public void check() {}

    @Override
    public long resume() {
        return Upsert.Batch.lastIn(load(), sink.id()).orElse(NO_EPOCH);
    }

    @Override
    public void close() {}
}
