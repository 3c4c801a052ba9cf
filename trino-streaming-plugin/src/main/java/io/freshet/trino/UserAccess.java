package io.freshet.trino;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Lists;
import io.freshet.sql.statement.ObjectKind;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnSchema;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSecurityContext;
import io.trino.spi.connector.SchemaRoutineName;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.AccessDeniedException;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.actions.Action;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;

/**
 * Puts each thing that a script does to Trino's access control. Sources and connections count as tables, and sinks as
 * materialized views.
 */
final class UserAccess extends PolicyAccess {
    /** The access control that Trino hands to a procedure knows its user, and takes no context. */
    @SuppressWarnings("NullAway")
    private static final ConnectorSecurityContext NONE = null;

    private final ConnectorAccessControl control;
    private final Function<SchemaTableName, Set<String>> columnsOf;

    UserAccess(Policy policy, ConnectorAccessControl control, FreshetRuntime runtime) {
        super(policy);
        this.control = control;
        columnsOf = name -> runtime.call(freshet -> freshet.lake()
                .load(TableIdentifier.of(name.getSchemaName(), name.getTableName()))
                .map(table -> lowerCase(Lists.transform(table.schema().columns(), Types.NestedField::name)))
                .orElse(Set.of()));
    }

    @Override
    public void check(Action action, ObjectKind kind, String schema, String name) {
        super.check(action, kind, schema, name);
        SchemaTableName object = new SchemaTableName(schema, name);
        boolean maintained = kind == ObjectKind.MATERIALIZED_VIEW || kind == ObjectKind.SINK;
        switch (action) {
            case CREATE -> {
                if (maintained) {
                    control.checkCanCreateMaterializedView(NONE, object, Map.of());
                } else {
                    control.checkCanCreateTable(NONE, object, Map.of());
                }
            }
            case DROP, ALTER -> {
                // A rename is checked as a drop and a creation.
                if (maintained) {
                    control.checkCanDropMaterializedView(NONE, object);
                } else {
                    control.checkCanDropTable(NONE, object);
                }
            }
            case REFRESH -> control.checkCanRefreshMaterializedView(NONE, object);
            case SHOW -> {
                if (kind != ObjectKind.SUBSCRIPTION) {
                    control.checkCanShowCreateTable(NONE, object);
                }
                // Whoever may use a secret can send it to a server of their own, which is to read it.
                if (kind == ObjectKind.SUBSCRIPTION || kind == ObjectKind.SECRET) {
                    checkSelect(schema, name, Set.of());
                }
            }
            case INSERT -> control.checkCanInsertIntoTable(NONE, object, Optional.empty());
            case UPDATE -> control.checkCanUpdateTableColumns(NONE, object, Optional.empty(), columnsOf.apply(object));
            case DELETE -> control.checkCanDeleteFromTable(NONE, object, Optional.empty());
        }
        if (action == Action.INSERT || action == Action.UPDATE || action == Action.DELETE) {
            checkUnfiltered(object, Set.of());
        }
    }

    @Override
    public void checkSelect(String schema, String name, Set<String> columns) {
        super.checkSelect(schema, name, columns);
        SchemaTableName table = new SchemaTableName(schema, name);
        control.checkCanSelectFromColumns(NONE, table, Optional.empty(), lowerCase(columns));
        checkUnfiltered(table, lowerCase(columns));
    }

    @Override
    public void checkCreateSchema(String schema) {
        control.checkCanCreateSchema(NONE, schema, Map.of());
    }

    @Override
    public void checkDropSchema(String schema) {
        control.checkCanDropSchema(NONE, schema);
    }

    @Override
    public boolean isVisible(String schema, String name) {
        return !control.filterTables(NONE, Set.of(new SchemaTableName(schema, name)))
                .isEmpty();
    }

    /** Whether the query that called the procedure still runs. Once it is cancelled, its transaction is unknown. */
    boolean isRunning(SchemaRoutineName procedure) {
        try {
            control.checkCanExecuteProcedure(NONE, procedure);
            return true;
        } catch (TrinoException e) {
            return false;
        }
    }

    /** Freshet cannot apply row filters or masks. Trino's answer to a procedure that asks for them is an exception. */
    private void checkUnfiltered(SchemaTableName table, Set<String> columns) {
        try {
            control.getRowFilters(NONE, table);
            control.getColumnMasks(
                    NONE,
                    table,
                    columns.stream()
                            .map(column -> ColumnSchema.builder()
                                    .setName(column)
                                    .setType(VARCHAR)
                                    .build())
                            .toList());
        } catch (TrinoException e) {
            if (!e.getErrorCode().equals(NOT_SUPPORTED.toErrorCode())) {
                throw e;
            }
            throw new AccessDeniedException("Cannot use " + table
                    + " through Freshet, which cannot apply the row filter or mask that it has for you");
        }
    }

    private static Set<String> lowerCase(Collection<String> names) {
        return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
    }
}
