package io.freshet.trino;

import com.google.common.collect.Lists;
import io.freshet.engine.data.DeltaStream;
import io.freshet.runtime.Access;
import io.freshet.runtime.Session;
import io.freshet.sql.Dialect;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SystemTable;
import io.trino.spi.metrics.Distribution;
import io.trino.spi.predicate.TupleDomain;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** One of the shell's system tables, with the rows that are about what the user may see. */
record RuntimeSystemTable(FreshetRuntime runtime, Policy policy, ConnectorTableMetadata table) implements SystemTable {
    static List<SystemTable> all(FreshetRuntime runtime, Policy policy, TrinoTypes types) {
        return Stream.of(io.freshet.runtime.session.SystemTable.values())
                .map(table -> table.info())
                .<SystemTable>map(info -> new RuntimeSystemTable(
                        runtime,
                        policy,
                        new ConnectorTableMetadata(
                                new SchemaTableName("system", info.name()), types.columns(info.columns()))))
                .toList();
    }

    @Override
    public Distribution getDistribution() {
        return Distribution.SINGLE_COORDINATOR;
    }

    @Override
    public ConnectorTableMetadata getTableMetadata() {
        return table;
    }

    @Override
    public ConnectorPageSource pageSource(
            ConnectorTransactionHandle transaction,
            ConnectorSession session,
            TupleDomain<Integer> constraint,
            ConnectorAccessControl control) {
        UserAccess user = new UserAccess(policy, control, runtime);
        Access access = new Access() {
            // Trino checks and filters the system table itself.
            @Override
            public void checkSelect(String schema, String name, Set<String> columns) {
                if (!schema.equals(table.getTable().getSchemaName())) {
                    user.checkSelect(schema, name, columns);
                }
            }

            @Override
            public boolean isVisible(String schema, String name) {
                return user.isVisible(schema, name);
            }
        };
        Session reading = runtime.newSession(session, Dialect.POSTGRES, access);
        return new DeltaPageSource(
                CompletableFuture.supplyAsync(
                        () -> Calls.get(() -> DeltaStream.of(reading.execute("SELECT * FROM " + table.getTable())
                                .rows())),
                        runtime.threads()),
                DeltaPageSource.inOrder(Lists.transform(table.getColumns(), ColumnMetadata::getType)),
                reading::cancel);
    }
}
