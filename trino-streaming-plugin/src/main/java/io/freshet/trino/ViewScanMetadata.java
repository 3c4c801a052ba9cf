package io.freshet.trino;

import io.freshet.engine.type.Schema;
import io.freshet.runtime.definition.ViewDefinition;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorMetadata;
import io.trino.plugin.base.filter.UtcConstraintExtractor;
import io.trino.plugin.iceberg.ExpressionConverter;
import io.trino.plugin.iceberg.IcebergColumnHandle;
import io.trino.plugin.iceberg.IcebergTableHandle;
import io.trino.spi.StandardErrorCode;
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
import io.trino.spi.connector.SystemTable;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.statistics.TableStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Plans scans of views. A view is its own storage table: Trino resolves the name as a view first, so no query reaches
 * the table without the view's checks.
 *
 * <p>Filters and projections reach the files. Whatever would answer from committed metadata alone is declined, as it
 * would miss the tail: enforced filters, limits, partitioning and table properties.
 */
final class ViewScanMetadata extends ClassLoaderSafeConnectorMetadata {
    private static final String STORAGE_SUFFIX = "$storage";

    private final FreshetTransaction transaction;
    private final Policy policy;

    ViewScanMetadata(ConnectorMetadata inner, FreshetTransaction transaction, Policy policy) {
        super(inner, Calls.LOADER);
        this.transaction = transaction;
        this.policy = policy;
    }

    @Override
    public @Nullable ConnectorTableHandle getTableHandle(
            ConnectorSession session,
            SchemaTableName name,
            Optional<ConnectorTableVersion> start,
            Optional<ConnectorTableVersion> end) {
        if (namesStorage(session, name)) {
            policy.checkStorageAccess(name);
            return super.getTableHandle(
                    session, name.getTableName().endsWith(STORAGE_SUFFIX) ? baseOf(name) : name, start, end);
        }
        ViewDefinition view =
                transaction.find(session, name, ViewDefinition.class).orElse(null);
        if (view == null) {
            return super.getTableHandle(session, name, start, end);
        }
        if (start.isPresent() || end.isPresent()) {
            throw new TrinoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "Cannot read an earlier version of " + view.title() + "; read \"" + name.getTableName()
                            + STORAGE_SUFFIX + "\"");
        }
        if (!(super.getTableHandle(session, name, start, end) instanceof IcebergTableHandle table)) {
            throw new TrinoException(
                    FreshetErrorCode.FRESHET_UNAVAILABLE,
                    "Cannot load the Iceberg table of " + view.title() + "; system.relations may say why");
        }
        transaction.willRead(session, view);
        return new ViewHandle(view.id(), table);
    }

    @Override
    public Optional<SystemTable> getSystemTable(ConnectorSession session, SchemaTableName name) {
        if (namesStorage(session, name)) {
            policy.checkStorageAccess(name);
        }
        return super.getSystemTable(session, name);
    }

    @Override
    public SchemaTableName getTableName(ConnectorSession session, ConnectorTableHandle handle) {
        return super.getTableName(session, unwrap(handle));
    }

    @Override
    public ConnectorTableSchema getTableSchema(ConnectorSession session, ConnectorTableHandle handle) {
        return getTableMetadata(session, handle).getTableSchema();
    }

    /** Another engine may have added columns to the table, which the view does not have. */
    @Override
    public ConnectorTableMetadata getTableMetadata(ConnectorSession session, ConnectorTableHandle handle) {
        ConnectorTableMetadata table = super.getTableMetadata(session, unwrap(handle));
        if (!(handle instanceof ViewHandle view)) {
            return table;
        }
        Schema columns = ((ViewDefinition) transaction.definitions(session).require(view.viewId())).columns();
        Set<String> names = columns.names().stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        return new ConnectorTableMetadata(
                table.getTable(),
                table.getColumns().stream()
                        .filter(column -> names.contains(column.getName()))
                        .toList());
    }

    @Override
    public Map<String, ColumnHandle> getColumnHandles(ConnectorSession session, ConnectorTableHandle handle) {
        return super.getColumnHandles(session, unwrap(handle));
    }

    @Override
    public ColumnMetadata getColumnMetadata(
            ConnectorSession session, ConnectorTableHandle handle, ColumnHandle column) {
        return super.getColumnMetadata(session, unwrap(handle), column);
    }

    @Override
    public Optional<ConnectorTableCredentials> getTableCredentials(
            ConnectorSession session, ConnectorTableHandle handle) {
        return super.getTableCredentials(session, unwrap(handle));
    }

    @Override
    public ConnectorTableProperties getTableProperties(ConnectorSession session, ConnectorTableHandle handle) {
        return handle instanceof ViewHandle
                ? new ConnectorTableProperties()
                : super.getTableProperties(session, handle);
    }

    /** Estimates come from the last commit. Before the first there are none, rather than "no rows". */
    @Override
    public TableStatistics getTableStatistics(ConnectorSession session, ConnectorTableHandle handle) {
        return handle instanceof ViewHandle view && view.table().getSnapshotId().isEmpty()
                ? TableStatistics.empty()
                : super.getTableStatistics(session, unwrap(handle));
    }

    @Override
    public Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(
            ConnectorSession session, ConnectorTableHandle handle, Constraint constraint) {
        if (!(handle instanceof ViewHandle view)) {
            return super.applyFilter(session, handle, constraint);
        }
        TupleDomain<IcebergColumnHandle> known = view.table().getUnenforcedPredicate();
        TupleDomain<IcebergColumnHandle> filter = UtcConstraintExtractor.extractTupleDomain(constraint)
                .tupleDomain()
                .transformKeys(IcebergColumnHandle.class::cast)
                .filter((column, domain) -> ExpressionConverter.isConvertibleToIcebergExpression(domain))
                .intersect(known);
        if (filter.equals(known)) {
            return Optional.empty();
        }
        return Optional.of(new ConstraintApplicationResult<>(
                view.with(view.tableWith(view.table().getSnapshotId(), filter)),
                constraint.getSummary(),
                constraint.getExpression(),
                false));
    }

    @Override
    public Optional<ProjectionApplicationResult<ConnectorTableHandle>> applyProjection(
            ConnectorSession session,
            ConnectorTableHandle handle,
            List<ConnectorExpression> projections,
            Map<String, ColumnHandle> assignments) {
        return super.applyProjection(session, unwrap(handle), projections, assignments)
                .map(result -> handle instanceof ViewHandle view
                        ? new ProjectionApplicationResult<>(
                                view.with((IcebergTableHandle) result.getHandle()),
                                result.getProjections(),
                                result.getAssignments(),
                                false)
                        : result);
    }

    @Override
    public Optional<LimitApplicationResult<ConnectorTableHandle>> applyLimit(
            ConnectorSession session, ConnectorTableHandle handle, long limit) {
        return handle instanceof ViewHandle ? Optional.empty() : super.applyLimit(session, handle, limit);
    }

    @Override
    public Optional<ConnectorTableHandle> applyPartitioning(
            ConnectorSession session,
            ConnectorTableHandle handle,
            Optional<ConnectorPartitioningHandle> partitioning,
            List<ColumnHandle> columns) {
        return handle instanceof ViewHandle
                ? Optional.empty()
                : super.applyPartitioning(session, handle, partitioning, columns);
    }

    @Override
    public void validateScan(ConnectorSession session, ConnectorTableHandle handle) {
        if (!(handle instanceof ViewHandle)) {
            super.validateScan(session, handle);
        }
    }

    @Override
    public Optional<Object> getInfo(ConnectorSession session, ConnectorTableHandle handle) {
        return handle instanceof ViewHandle ? Optional.empty() : super.getInfo(session, handle);
    }

    @Override
    public boolean allowSplittingReadIntoMultipleSubQueries(ConnectorSession session, ConnectorTableHandle handle) {
        return super.allowSplittingReadIntoMultipleSubQueries(session, unwrap(handle));
    }

    @Override
    public void cleanupQuery(ConnectorSession session) {
        transaction.forget(session);
        super.cleanupQuery(session);
    }

    /** Whether this is a control table, or a name such as {@code view$files}. */
    private boolean namesStorage(ConnectorSession session, SchemaTableName name) {
        return Policy.isControl(name.getSchemaName())
                || (!baseOf(name).equals(name)
                        && transaction
                                .find(session, baseOf(name), ViewDefinition.class)
                                .isPresent());
    }

    private static SchemaTableName baseOf(SchemaTableName name) {
        int dollar = name.getTableName().indexOf('$');
        return dollar <= 0
                ? name
                : new SchemaTableName(name.getSchemaName(), name.getTableName().substring(0, dollar));
    }

    private static ConnectorTableHandle unwrap(ConnectorTableHandle handle) {
        return handle instanceof ViewHandle view ? view.table() : handle;
    }
}
