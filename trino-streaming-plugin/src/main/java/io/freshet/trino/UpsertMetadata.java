package io.freshet.trino;

import io.airlift.json.JsonCodec;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.freshet.iceberg.edit.FileEdit;
import io.freshet.iceberg.read.Positions;
import io.freshet.runtime.definition.TableDefinition;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorMetadata;
import io.trino.plugin.iceberg.CommitTaskData;
import io.trino.plugin.iceberg.IcebergMergeTableHandle;
import io.trino.plugin.iceberg.IcebergWritableTableHandle;
import io.trino.plugin.iceberg.delete.DeletionVector;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMergeTableHandle;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorOutputMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.statistics.ComputedStatistics;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Table;

/** Commits the files that Trino's workers wrote for a keyed table, so that a row replaces the one with its key. */
final class UpsertMetadata extends ClassLoaderSafeConnectorMetadata {
    private static final JsonCodec<CommitTaskData> TASKS = JsonCodec.jsonCodec(CommitTaskData.class);

    private final FreshetTransaction transaction;

    UpsertMetadata(ConnectorMetadata inner, FreshetTransaction transaction) {
        super(inner, Calls.LOADER);
        this.transaction = transaction;
    }

    @Override
    public Optional<ConnectorOutputMetadata> finishInsert(
            ConnectorSession session,
            ConnectorInsertTableHandle handle,
            List<ConnectorTableHandle> sources,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> statistics) {
        boolean done = upsert(session, ((IcebergWritableTableHandle) handle).name(), fragments);
        return super.finishInsert(session, handle, sources, done ? List.of() : fragments, statistics);
    }

    @Override
    public void finishMerge(
            ConnectorSession session,
            ConnectorMergeTableHandle handle,
            List<ConnectorTableHandle> sources,
            Collection<Slice> fragments,
            Collection<ComputedStatistics> statistics) {
        boolean done = upsert(
                session, ((IcebergMergeTableHandle) handle).getTableHandle().getSchemaTableName(), fragments);
        super.finishMerge(session, handle, sources, done ? List.of() : fragments, statistics);
    }

    /** Does nothing, and says so, unless the table has a key and gains rows. */
    private boolean upsert(ConnectorSession session, SchemaTableName name, Collection<Slice> fragments) {
        TableDefinition definition =
                transaction.find(session, name, TableDefinition.class).orElse(null);
        List<Integer> key = definition == null ? null : definition.key();
        if (definition == null || key == null) {
            return false;
        }
        List<CommitTaskData> tasks = fragments.stream()
                .map(fragment -> TASKS.fromJson(fragment.getBytes()))
                .toList();
        if (tasks.stream().noneMatch(task -> task.content() == FileContent.DATA)) {
            return false;
        }
        transaction.runtime().run(freshet -> {
            Table table = freshet.table(definition);
            List<DataFile> added = new ArrayList<>();
            Map<String, Positions> removed = new HashMap<>();
            for (CommitTaskData task : tasks) {
                if (task.content() == FileContent.DATA) {
                    added.add(dataFile(table, task));
                } else {
                    removed.merge(
                            task.referencedDataFile().orElseThrow(), takePositions(table, task), Positions::union);
                }
            }
            FileEdit.apply(table, definition.columns(), key, added, removed);
        });
        return true;
    }

    private static DataFile dataFile(Table table, CommitTaskData task) {
        PartitionSpec spec = PartitionSpecParser.fromJson(table.schema(), task.partitionSpecJson());
        DataFiles.Builder file = DataFiles.builder(spec)
                .withPath(task.path())
                .withFormat(task.fileFormat().toIceberg())
                .withFileSizeInBytes(task.fileSizeInBytes())
                .withMetrics(task.metrics().metrics())
                .withSortOrder(table.sortOrders().get(task.sortOrderId()));
        task.fileSplitOffsets().ifPresent(file::withSplitOffsets);
        if (spec.isPartitioned()) {
            file.withPartition(io.trino.plugin.iceberg.PartitionData.fromJson(
                    task.partitionDataJson().orElseThrow(), spec));
        }
        return file.build();
    }

    /** The commit merges these positions with a file's earlier deletes, so it has no use for the worker's delete file. */
    private static Positions takePositions(Table table, CommitTaskData task) {
        if (task.serializedDeletionVector().isPresent()) {
            LongStream.Builder positions = LongStream.builder();
            DeletionVector.builder()
                    .deserialize(
                            Slices.wrappedBuffer(task.serializedDeletionVector().orElseThrow()))
                    .build()
                    .ifPresent(vector -> vector.forEachDeletedRow(positions));
            return Positions.of(positions.build().toArray());
        }
        DeleteFile file = FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
                .ofPositionDeletes()
                .withPath(task.path())
                .withFormat(task.fileFormat().toIceberg())
                .withFileSizeInBytes(task.fileSizeInBytes())
                .withMetrics(task.metrics().metrics())
                .build();
        Positions positions = io.freshet.iceberg.read.DeleteFiles.positions(
                table.io(), file, task.referencedDataFile().orElseThrow());
        table.io().deleteFile(task.path());
        return positions;
    }
}
