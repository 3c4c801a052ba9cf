package io.freshet.trino;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import com.google.inject.Inject;
import io.airlift.bootstrap.LifeCycleManager;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorMetadata;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorPageSourceProviderFactory;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorSplitManager;
import io.trino.plugin.iceberg.IcebergConnector;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorCapabilities;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorNodePartitioningProvider;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorPageSourceProviderFactory;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplitManager;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.connector.TableProcedureMetadata;
import io.trino.spi.function.FunctionProvider;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.procedure.Procedure;
import io.trino.spi.session.PropertyMetadata;
import io.trino.spi.transaction.IsolationLevel;
import io.trino.spi.type.TypeManager;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Iceberg connector with Freshet's layers around it. */
final class FreshetConnector implements Connector {
    private final LifeCycleManager lifeCycle;
    private final IcebergConnector iceberg;
    private final FreshetRuntime runtime;
    private final Transactions transactions;
    private final FreshetSplits splits;
    private final FreshetProcedures procedures;
    private final Policy policy;
    private final Notices notices;
    private final WarehouseCheck warehouse;
    private final TrinoTypes types;

    @Inject
    FreshetConnector(
            LifeCycleManager lifeCycle,
            Wrapped wrapped,
            FreshetRuntime runtime,
            Transactions transactions,
            FreshetSplits splits,
            FreshetProcedures procedures,
            Policy policy,
            Notices notices,
            WarehouseCheck warehouse,
            TypeManager typeManager) {
        this.lifeCycle = lifeCycle;
        this.runtime = runtime;
        this.transactions = transactions;
        this.splits = splits;
        this.procedures = procedures;
        this.policy = policy;
        this.notices = notices;
        this.warehouse = warehouse;
        iceberg = wrapped.connector();
        types = new TrinoTypes(typeManager);
    }

    @Override
    public ConnectorTransactionHandle beginTransaction(IsolationLevel level, boolean readOnly, boolean autoCommit) {
        ConnectorTransactionHandle handle = iceberg.beginTransaction(level, readOnly, autoCommit);
        transactions.begin(handle);
        return handle;
    }

    /** Each layer answers for its own kind of object and passes the rest inward. The first here is the innermost. */
    @Override
    public ConnectorMetadata getMetadata(ConnectorSession session, ConnectorTransactionHandle handle) {
        FreshetTransaction transaction = transactions.get(handle);
        runtime.awaitEmbeddedCatalog();
        ConnectorMetadata metadata = iceberg.getMetadata(session, handle);
        metadata = new UpsertMetadata(metadata, transaction);
        metadata = new ViewScanMetadata(metadata, transaction, policy);
        metadata = new RelayedScanMetadata(metadata, transaction, types);
        metadata = WriteGuard.around(metadata, transaction, policy);
        metadata = new NameGuardMetadata(metadata, transaction, policy);
        metadata = new TableDefinitionMetadata(
                metadata, transaction, policy, notices, new DefinedTableProperties(iceberg.getTableProperties()));
        metadata = new ViewDefinitionMetadata(metadata, transaction, policy, notices, types);
        metadata = new ListingMetadata(metadata, transaction, policy, types);
        return new ClassLoaderSafeConnectorMetadata(metadata, Calls.LOADER);
    }

    @Override
    public void commit(ConnectorTransactionHandle handle) {
        try {
            iceberg.commit(handle);
        } finally {
            transactions.end(handle);
        }
    }

    @Override
    public void rollback(ConnectorTransactionHandle handle) {
        try {
            iceberg.rollback(handle);
        } finally {
            transactions.end(handle);
        }
    }

    @Override
    public ConnectorSplitManager getSplitManager() {
        return new ClassLoaderSafeConnectorSplitManager(splits, Calls.LOADER);
    }

    @Override
    public ConnectorPageSourceProviderFactory getPageSourceProviderFactory() {
        return new ClassLoaderSafeConnectorPageSourceProviderFactory(
                () -> new FreshetPageSourceProvider(
                        iceberg.getPageSourceProviderFactory().createPageSourceProvider(),
                        transactions,
                        warehouse,
                        types),
                Calls.LOADER);
    }

    @Override
    public ConnectorPageSinkProvider getPageSinkProvider() {
        return new FreshetPageSinkProvider(iceberg.getPageSinkProvider(), warehouse);
    }

    @Override
    public ConnectorNodePartitioningProvider getNodePartitioningProvider() {
        return iceberg.getNodePartitioningProvider();
    }

    @Override
    public Set<Procedure> getProcedures() {
        Set<Procedure> all = new HashSet<>(procedures.all());
        iceberg.getProcedures().forEach(procedure -> all.add(new GuardedRoutines(runtime, policy).guard(procedure)));
        return all;
    }

    @Override
    public Set<TableProcedureMetadata> getTableProcedures() {
        return iceberg.getTableProcedures();
    }

    @Override
    public Set<ConnectorTableFunction> getTableFunctions() {
        return Stream.concat(
                        Stream.of(new ChangesFunction(runtime, policy, types)),
                        iceberg.getTableFunctions().stream().map(new GuardedRoutines(runtime, policy)::guard))
                .collect(Collectors.toSet());
    }

    @Override
    public Optional<FunctionProvider> getFunctionProvider() {
        return iceberg.getFunctionProvider();
    }

    @Override
    public Set<SystemTable> getSystemTables() {
        return ImmutableSet.<SystemTable>builder()
                .addAll(iceberg.getSystemTables())
                .addAll(RuntimeSystemTable.all(runtime, policy, types))
                .add(notices)
                .build();
    }

    @Override
    public List<PropertyMetadata<?>> getSessionProperties() {
        return iceberg.getSessionProperties();
    }

    @Override
    public List<PropertyMetadata<?>> getSchemaProperties() {
        return iceberg.getSchemaProperties();
    }

    @Override
    public List<PropertyMetadata<?>> getTableProperties() {
        return new DefinedTableProperties(iceberg.getTableProperties()).all(types);
    }

    @Override
    public List<PropertyMetadata<?>> getViewProperties() {
        return iceberg.getViewProperties();
    }

    @Override
    public List<PropertyMetadata<?>> getMaterializedViewProperties() {
        return ViewProperties.ALL;
    }

    @Override
    public List<PropertyMetadata<?>> getAnalyzeProperties() {
        return iceberg.getAnalyzeProperties();
    }

    @Override
    public ConnectorAccessControl getAccessControl() {
        return iceberg.getAccessControl();
    }

    /** GRACE PERIOD says when to recompute, which a read never does. */
    @Override
    public Set<ConnectorCapabilities> getCapabilities() {
        return Sets.difference(iceberg.getCapabilities(), Set.of(ConnectorCapabilities.MATERIALIZED_VIEW_GRACE_PERIOD));
    }

    @Override
    public void shutdown() {
        try {
            lifeCycle.stop();
        } finally {
            iceberg.shutdown();
        }
    }
}
