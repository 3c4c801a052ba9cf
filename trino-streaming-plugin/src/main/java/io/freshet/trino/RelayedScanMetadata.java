package io.freshet.trino;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import com.google.common.collect.Lists;
import io.freshet.runtime.definition.Definition;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorMetadata;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorPartitioningHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTableProperties;
import io.trino.spi.connector.ConnectorTableSchema;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableFunctionApplicationResult;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.statistics.TableStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Plans scans of sources, and of the other relations that have no table in this catalog. */
final class RelayedScanMetadata extends ClassLoaderSafeConnectorMetadata {
    private final FreshetTransaction transaction;
    private final TrinoTypes types;

    RelayedScanMetadata(ConnectorMetadata inner, FreshetTransaction transaction, TrinoTypes types) {
        super(inner, Calls.LOADER);
        this.transaction = transaction;
        this.types = types;
    }

    @Override
    public @Nullable ConnectorTableHandle getTableHandle(
            ConnectorSession session,
            SchemaTableName name,
            Optional<ConnectorTableVersion> start,
            Optional<ConnectorTableVersion> end) {
        Definition relayed = transaction
                .find(session, name, Definition.class)
                .filter(RelayedHandle::relays)
                .orElse(null);
        if (relayed == null) {
            return super.getTableHandle(session, name, start, end);
        }
        if (start.isPresent() || end.isPresent()) {
            throw new TrinoException(NOT_SUPPORTED, "Cannot read an earlier version of " + relayed.title());
        }
        return new RelayedHandle(name, OptionalLong.empty(), Optional.empty());
    }

    @Override
    public Optional<TableFunctionApplicationResult<ConnectorTableHandle>> applyTableFunction(
            ConnectorSession session, ConnectorTableFunctionHandle function) {
        return function instanceof ChangesHandle changes
                ? Optional.of(new TableFunctionApplicationResult<>(
                        new RelayedHandle(changes.name(), OptionalLong.empty(), Optional.of(changes)),
                        List.copyOf(changes.columns())))
                : super.applyTableFunction(session, function);
    }

    @Override
    public SchemaTableName getTableName(ConnectorSession session, ConnectorTableHandle handle) {
        return handle instanceof RelayedHandle relayed ? relayed.name() : super.getTableName(session, handle);
    }

    @Override
    public ConnectorTableSchema getTableSchema(ConnectorSession session, ConnectorTableHandle handle) {
        return handle instanceof RelayedHandle
                ? getTableMetadata(session, handle).getTableSchema()
                : super.getTableSchema(session, handle);
    }

    @Override
    public ConnectorTableMetadata getTableMetadata(ConnectorSession session, ConnectorTableHandle handle) {
        return handle instanceof RelayedHandle relayed
                ? new ConnectorTableMetadata(
                        relayed.name(),
                        Lists.transform(
                                columnsOf(session, relayed),
                                column -> new ColumnMetadata(column.name(), column.type())))
                : super.getTableMetadata(session, handle);
    }

    @Override
    public Map<String, ColumnHandle> getColumnHandles(ConnectorSession session, ConnectorTableHandle handle) {
        if (!(handle instanceof RelayedHandle relayed)) {
            return super.getColumnHandles(session, handle);
        }
        Map<String, ColumnHandle> columns = new LinkedHashMap<>();
        columnsOf(session, relayed).forEach(column -> columns.put(column.name(), column));
        return columns;
    }

    @Override
    public ColumnMetadata getColumnMetadata(
            ConnectorSession session, ConnectorTableHandle handle, ColumnHandle column) {
        return column instanceof RelayedColumn relayed
                ? new ColumnMetadata(relayed.name(), relayed.type())
                : super.getColumnMetadata(session, handle, column);
    }

    @Override
    public Optional<LimitApplicationResult<ConnectorTableHandle>> applyLimit(
            ConnectorSession session, ConnectorTableHandle handle, long limit) {
        if (!(handle instanceof RelayedHandle relayed)) {
            return super.applyLimit(session, handle, limit);
        }
        return limit >= relayed.limit().orElse(Integer.MAX_VALUE)
                ? Optional.empty()
                : Optional.of(new LimitApplicationResult<>(
                        new RelayedHandle(relayed.name(), OptionalLong.of(limit), relayed.changes()), false, false));
    }

    @Override
    public Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(
            ConnectorSession session, ConnectorTableHandle handle, Constraint constraint) {
        return handle instanceof RelayedHandle ? Optional.empty() : super.applyFilter(session, handle, constraint);
    }

    @Override
    public Optional<ProjectionApplicationResult<ConnectorTableHandle>> applyProjection(
            ConnectorSession session,
            ConnectorTableHandle handle,
            List<ConnectorExpression> projections,
            Map<String, ColumnHandle> assignments) {
        return handle instanceof RelayedHandle
                ? Optional.empty()
                : super.applyProjection(session, handle, projections, assignments);
    }

    @Override
    public Optional<ConnectorTableHandle> applyPartitioning(
            ConnectorSession session,
            ConnectorTableHandle handle,
            Optional<ConnectorPartitioningHandle> partitioning,
            List<ColumnHandle> columns) {
        return handle instanceof RelayedHandle
                ? Optional.empty()
                : super.applyPartitioning(session, handle, partitioning, columns);
    }

    @Override
    public Optional<ConnectorTableCredentials> getTableCredentials(
            ConnectorSession session, ConnectorTableHandle handle) {
        return handle instanceof RelayedHandle ? Optional.empty() : super.getTableCredentials(session, handle);
    }

    @Override
    public ConnectorTableProperties getTableProperties(ConnectorSession session, ConnectorTableHandle handle) {
        return handle instanceof RelayedHandle
                ? new ConnectorTableProperties()
                : super.getTableProperties(session, handle);
    }

    @Override
    public TableStatistics getTableStatistics(ConnectorSession session, ConnectorTableHandle handle) {
        return handle instanceof RelayedHandle ? TableStatistics.empty() : super.getTableStatistics(session, handle);
    }

    @Override
    public void validateScan(ConnectorSession session, ConnectorTableHandle handle) {
        if (!(handle instanceof RelayedHandle)) {
            super.validateScan(session, handle);
        }
    }

    @Override
    public Optional<Object> getInfo(ConnectorSession session, ConnectorTableHandle handle) {
        return handle instanceof RelayedHandle ? Optional.empty() : super.getInfo(session, handle);
    }

    @Override
    public boolean allowSplittingReadIntoMultipleSubQueries(ConnectorSession session, ConnectorTableHandle handle) {
        return !(handle instanceof RelayedHandle) && super.allowSplittingReadIntoMultipleSubQueries(session, handle);
    }

    private List<RelayedColumn> columnsOf(ConnectorSession session, RelayedHandle handle) {
        return handle.changes().isPresent()
                ? handle.changes().get().columns()
                : RelayedColumn.of(
                        transaction
                                .find(session, handle.name(), Definition.Relation.class)
                                .orElseThrow(() -> new TableNotFoundException(handle.name()))
                                .columns(),
                        types);
    }
}
