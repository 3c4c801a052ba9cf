package io.freshet.trino;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.ListeningExecutorService;
import com.google.inject.Inject;
import com.google.inject.Key;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.write.WriteTarget;
import io.freshet.runtime.maintain.ViewRows;
import io.trino.filesystem.cache.SplitAffinityProvider;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorSplitSource;
import io.trino.plugin.iceberg.ForIcebergSplitManager;
import io.trino.plugin.iceberg.ForIcebergSplitSource;
import io.trino.plugin.iceberg.IcebergFileSystemFactory;
import io.trino.plugin.iceberg.IcebergSessionProperties;
import io.trino.plugin.iceberg.IcebergSplitSource;
import io.trino.spi.Node;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorExpressionEvaluator;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.FixedSplitSource;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.type.TypeManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.metrics.InMemoryMetricsReporter;

/** Splits a view into its committed files, its staged files and its memory rows. Other tables are Iceberg's to split. */
final class FreshetSplits implements ConnectorSplitManager {
    private static final int METADATA_FILES_KEPT = 64;

    /** One of Freshet's row groups. Upkeep merges most views into a file or two, which one thread each would read. */
    private static final long SPLIT_BYTES = WriteTarget.MAX_ROW_GROUP_BYTES;

    private final Wrapped iceberg;
    private final Transactions transactions;
    private final TypeManager typeManager;
    private final Notices notices;
    private final CoordinatorSplit coordinator;
    private final Cache<String, TableMetadata> metadataFiles = CacheBuilder.newBuilder()
            .maximumSize(METADATA_FILES_KEPT)
            .expireAfterAccess(Duration.ofMinutes(1))
            .build();

    @Inject
    FreshetSplits(Wrapped iceberg, Transactions transactions, TypeManager typeManager, Notices notices, Node node) {
        this.notices = notices;
        this.iceberg = iceberg;
        this.transactions = transactions;
        this.typeManager = typeManager;
        coordinator = new CoordinatorSplit(node.getHostAndPort());
    }

    @Override
    public ConnectorSplitSource getSplits(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorTableHandle handle,
            Set<ColumnHandle> dynamicFilterColumns,
            Constraint constraint) {
        if (handle instanceof RelayedHandle) {
            return new FixedSplitSource(coordinator);
        }
        if (!(handle instanceof ViewHandle view)) {
            return iceberg.connector()
                    .getSplitManager()
                    .getSplits(transaction, session, handle, dynamicFilterColumns, constraint);
        }
        ViewRows rows = transactions.get(transaction).rows(session, view.viewId());
        if (rows.staleness() != null) {
            notices.add(
                    session, "SELECT", view.table().getSchemaTableName() + " is not up to date: " + rows.staleness());
        }
        TableImage image = rows.image();
        Table table = pin(view, image, iceberg.files(transaction, session, view.table()));
        List<ConnectorSplit> tail = new ArrayList<>();
        if (!rows.memory().isEmpty()) {
            tail.add(coordinator);
        }
        tail.addAll(new StagedSplits(table, view.table().getUnenforcedPredicate(), session, typeManager)
                .of(image.staged()));
        Long snapshotId = image.snapshotId();
        ConnectorSplitSource committed = snapshotId == null
                ? FixedSplitSource.emptySplitSource()
                : committed(session, view, table, snapshotId, dynamicFilterColumns);
        return new ClassLoaderSafeConnectorSplitSource(
                new ViewSplitSource(tail, committed, image.deleted()), Calls.LOADER);
    }

    @Override
    public ConnectorSplitSource getSplits(
            ConnectorTransactionHandle transaction, ConnectorSession session, ConnectorTableFunctionHandle function) {
        return iceberg.connector().getSplitManager().getSplits(transaction, session, function);
    }

    /** The table as of the image, which may be newer or older than what the transaction has seen of it. */
    private Table pin(ViewHandle view, TableImage image, FileIO files) {
        TableMetadata metadata = metadataFiles.getIfPresent(image.metadataLocation());
        if (metadata == null) {
            metadata = TableMetadataParser.read(files, image.metadataLocation());
            metadataFiles.put(image.metadataLocation(), metadata);
        }
        // A table that a connector fills may have gained a column since, which a filter may name.
        Schema schema = SchemaParser.fromJson(view.table().getTableSchemaJson());
        if (schema.highestFieldId() > metadata.lastColumnId()) {
            metadata = metadata.updateSchema(schema);
        }
        return new BaseTable(
                new StaticTableOperations(metadata, files, null), view.table().getTableName());
    }

    private ConnectorSplitSource committed(
            ConnectorSession session,
            ViewHandle view,
            Table table,
            long snapshotId,
            Set<ColumnHandle> dynamicFilterColumns) {
        InMemoryMetricsReporter metrics = new InMemoryMetricsReporter();
        TableScan scan = table.newScan()
                .useSnapshot(snapshotId)
                .option(
                        TableProperties.SPLIT_SIZE,
                        table.properties().getOrDefault(TableProperties.SPLIT_SIZE, Long.toString(SPLIT_BYTES)))
                .planWith(iceberg.part(Key.get(ExecutorService.class, ForIcebergSplitManager.class)))
                .metricsReporter(metrics);
        return new IcebergSplitSource(
                iceberg.part(IcebergFileSystemFactory.class),
                session,
                view.tableWith(OptionalLong.of(snapshotId), view.table().getUnenforcedPredicate()),
                table,
                scan,
                Optional.empty(),
                Constraint.alwaysTrue(),
                typeManager,
                false,
                IcebergSessionProperties.getMinimumAssignedSplitWeight(session),
                iceberg.part(SplitAffinityProvider.class),
                metrics,
                iceberg.part(Key.get(ListeningExecutorService.class, ForIcebergSplitSource.class)),
                dynamicFilterColumns,
                iceberg.part(ConnectorExpressionEvaluator.class));
    }
}
