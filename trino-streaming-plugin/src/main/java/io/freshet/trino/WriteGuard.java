package io.freshet.trino;

import static java.util.Objects.requireNonNull;

import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.SinkDefinition;
import io.trino.plugin.iceberg.IcebergTableHandle;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.SchemaTableName;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Refuses writes to what Freshet maintains, and notes the others for the views that follow them. A method on a table
 * counts as an alteration unless it is known to be less, so one that a later Trino adds is refused, not missed.
 */
record WriteGuard(ConnectorMetadata delegate, FreshetTransaction transaction, Policy policy)
        implements InvocationHandler {
    private static final Set<String> ROW_CHANGES = Set.of(
            "getInsertLayout",
            "beginInsert",
            "getRowChangeParadigm",
            "getMergeRowIdColumnHandle",
            "getUpdateLayout",
            "beginMerge",
            "applyUpdate",
            "executeUpdate",
            "applyDelete",
            "executeDelete",
            "truncateTable",
            "setTableComment",
            "setColumnComment",
            "getStatisticsCollectionMetadata",
            "beginStatisticsCollection",
            "finishStatisticsCollection");
    private static final Set<String> UPKEEP = Set.of("OPTIMIZE", "OPTIMIZE_MANIFESTS", "EXPIRE_SNAPSHOTS");
    private static final Pattern READ = Pattern.compile("(get|apply|validate|allow|resolve).*");

    static ConnectorMetadata around(ConnectorMetadata delegate, FreshetTransaction transaction, Policy policy) {
        return (ConnectorMetadata) Proxy.newProxyInstance(
                Calls.LOADER, new Class<?>[] {ConnectorMetadata.class}, new WriteGuard(delegate, transaction, policy));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        if (arguments != null && arguments.length > 1 && arguments[0] instanceof ConnectorSession session) {
            if (method.getName().equals("getTableHandleForExecute")) {
                checkProcedure(session, only(arguments, ConnectorTableHandle.class), only(arguments, String.class));
                if (only(arguments, Map.class).get("location") instanceof String location) {
                    policy.checkAdoption(location);
                }
            } else if (arguments[1] instanceof ConnectorTableHandle table) {
                check(session, method.getName(), table);
            }
        }
        try {
            return method.invoke(delegate, arguments);
        } catch (InvocationTargetException e) {
            throw requireNonNull(e.getCause());
        }
    }

    private void check(ConnectorSession session, String method, ConnectorTableHandle handle) {
        boolean changesRows = ROW_CHANGES.contains(method);
        if (!changesRows && READ.matcher(method).matches()) {
            return;
        }
        SchemaTableName name = delegate.getTableName(session, handle);
        Definitions definitions = transaction.definitions(session);
        policy.checkUnmaintained(definitions, name);
        if (handle instanceof RelayedHandle relayed) {
            throw relayed.unwritable();
        }
        if (!changesRows) {
            policy.checkUndefined(definitions, name);
        }
        // The other deployment may be gone, and its table must not be there for ever.
        if (handle instanceof IcebergTableHandle table && !method.equals("dropTable")) {
            policy.checkNotOtherDeployment(table);
        }
        transaction.writes(name);
    }

    /** A sink's table may be compacted from outside, as its rows stay the same. */
    private void checkProcedure(ConnectorSession session, ConnectorTableHandle table, String procedure) {
        boolean ofSink = policy.writerOf(transaction.definitions(session), delegate.getTableName(session, table))
                .filter(SinkDefinition.class::isInstance)
                .isPresent();
        if (!ofSink || !UPKEEP.contains(procedure)) {
            check(session, "beginInsert", table);
        }
    }

    private static <T> T only(Object[] arguments, Class<T> type) {
        return type.cast(
                Arrays.stream(arguments).filter(type::isInstance).findFirst().orElseThrow());
    }
}
