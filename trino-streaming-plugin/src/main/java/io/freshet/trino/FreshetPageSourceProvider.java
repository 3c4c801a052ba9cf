package io.freshet.trino;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.type.Schema;
import io.freshet.runtime.Access;
import io.freshet.runtime.Session;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.sql.Dialect;
import io.trino.plugin.iceberg.ColumnIdentity;
import io.trino.plugin.iceberg.IcebergColumnHandle;
import io.trino.plugin.iceberg.IcebergTableHandle;
import io.trino.plugin.iceberg.IcebergUtil;
import io.trino.spi.TrinoException;
import io.trino.spi.block.Block;
import io.trino.spi.block.RowBlock;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorPageSourceProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.MemoryContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.iceberg.MetadataColumns;

/** Reads files with Trino's reader, on any node, and the rest on the coordinator. */
record FreshetPageSourceProvider(
        ConnectorPageSourceProvider files, Transactions transactions, WarehouseCheck warehouse, TrinoTypes types)
        implements ConnectorPageSourceProvider {
    @Override
    public ConnectorPageSource createPageSource(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            ConnectorSplit split,
            ConnectorTableHandle handle,
            Optional<ConnectorTableCredentials> credentials,
            List<ColumnHandle> columns,
            DynamicFilter dynamicFilter,
            MemoryContext memory) {
        if (handle instanceof RelayedHandle relayed) {
            return relay(transactions.get(transaction), session, relayed, Lists.transform(columns, column ->
                    (RelayedColumn) column));
        }
        if (split instanceof CoordinatorSplit) {
            return memoryRows(
                    transactions.get(transaction), session, (ViewHandle) handle, Lists.transform(columns, column ->
                            (IcebergColumnHandle) column));
        }
        ConnectorTableHandle table = handle instanceof ViewHandle view ? view.table() : handle;
        if (table instanceof IcebergTableHandle stored) {
            warehouse.checkTable(stored.getTableLocation());
        }
        if (!(split instanceof ThinnedSplit thinned)) {
            return files.createPageSource(
                    transaction, session, split, table, credentials, columns, dynamicFilter, memory);
        }
        List<ColumnHandle> withPosition = new ArrayList<>(columns);
        withPosition.add(IcebergUtil.getColumnHandle(MetadataColumns.ROW_POSITION, types.typeManager()));
        return ThinnedPage.source(
                files.createPageSource(
                        transaction, session, thinned.file(), table, credentials, withPosition, dynamicFilter, memory),
                thinned.decode());
    }

    @Override
    public long getMemoryUsage() {
        return files.getMemoryUsage();
    }

    private static ConnectorPageSource memoryRows(
            FreshetTransaction transaction,
            ConnectorSession session,
            ViewHandle view,
            List<IcebergColumnHandle> columns) {
        Schema schema = ((ViewDefinition) transaction.definitions(session).require(view.viewId())).columns();
        List<Delta> memory = transaction.rows(session, view.viewId()).memory();
        if (memory.stream().anyMatch(rows -> rows.size() > 0 && rows.columns().size() != schema.size())) {
            throw new TrinoException(
                    FreshetErrorCode.FRESHET_CONFLICT,
                    "The columns of " + view.table().getSchemaTableName() + " changed during the query; try again");
        }
        List<Function<Delta, Block>> readers = new ArrayList<>();
        for (IcebergColumnHandle column : columns) {
            int index = schema.indexOf(column.getBaseColumnIdentity().getName());
            readers.add(rows -> member(Blocks.of(column.getBaseType(), rows.column(index), rows.size()), column));
        }
        return new DeltaPageSource(CompletableFuture.completedFuture(DeltaStream.of(memory)), readers, () -> {});
    }

    /** The part of a base column's values that a pushed-down field reference names. */
    private static Block member(Block base, IcebergColumnHandle column) {
        Block block = base;
        ColumnIdentity identity = column.getBaseColumnIdentity();
        for (int fieldId : column.getPath()) {
            block = RowBlock.getRowFieldsFromBlock(block).get(identity.getChildIndexByFieldId(fieldId));
            identity = identity.getChildByFieldId(fieldId);
        }
        return block;
    }

    private static ConnectorPageSource relay(
            FreshetTransaction transaction,
            ConnectorSession session,
            RelayedHandle handle,
            List<RelayedColumn> columns) {
        Session reading = transaction.runtime().newSession(session, Dialect.POSTGRES, Access.ALL);
        return new DeltaPageSource(
                CompletableFuture.supplyAsync(
                        () -> Calls.get(() -> handle.read(reading, columns)),
                        transaction.runtime().threads()),
                DeltaPageSource.inOrder(Lists.transform(columns, RelayedColumn::type)),
                reading::cancel);
    }
}
