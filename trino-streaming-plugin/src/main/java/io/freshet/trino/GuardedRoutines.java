package io.freshet.trino;

import static io.trino.spi.StandardErrorCode.INVALID_PROCEDURE_ARGUMENT;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.airlift.slice.Slice;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.definition.ViewDefinition;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ConnectorTableFunction;
import io.trino.spi.function.table.ScalarArgument;
import io.trino.spi.function.table.TableFunctionAnalysis;
import io.trino.spi.procedure.Procedure;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The Iceberg connector's procedures and table functions, which reach tables by name and so pass no other guard. */
record GuardedRoutines(FreshetRuntime runtime, Policy policy) {
    /** Each of the connector's procedures changes the table that its first two arguments name. */
    Procedure guard(Procedure procedure) {
        MethodHandle target = procedure.getMethodHandle();
        MethodHandle guarded;
        try {
            guarded = MethodHandles.lookup()
                    .bind(this, "call", MethodType.methodType(void.class, Procedure.class, Object[].class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
        return new Procedure(
                procedure.getSchema(),
                procedure.getName(),
                procedure.getArguments(),
                guarded.bindTo(procedure)
                        .asCollector(Object[].class, target.type().parameterCount())
                        .asType(target.type()),
                procedure.requiresNamedArguments());
    }

    void call(Procedure procedure, Object[] arguments) throws Throwable {
        List<String> texts = ImmutableList.copyOf(Iterables.filter(Arrays.asList(arguments), String.class));
        if (texts.size() < 2 || texts.get(0).isEmpty() || texts.get(1).isEmpty()) {
            throw new TrinoException(INVALID_PROCEDURE_ARGUMENT, "The procedure needs a schema and a table");
        }
        SchemaTableName table = new SchemaTableName(texts.get(0), texts.get(1));
        policy.checkUndefined(runtime.call(Freshet::definitions), table);
        if (procedure.getName().equals("register_table")) {
            texts.stream().skip(2).limit(1).forEach(policy::checkAdoption);
        }
        procedure.getMethodHandle().invokeWithArguments(arguments);
        runtime.run(freshet -> freshet.tableChanged(table.getSchemaName(), table.getTableName()));
    }

    ConnectorTableFunction guard(ConnectorTableFunction function) {
        return new AbstractConnectorTableFunction(
                function.getSchema(),
                function.getName(),
                function.getArguments(),
                function.getReturnTypeSpecification(),
                function.getDescription()) {
            @Override
            public TableFunctionAnalysis analyze(
                    ConnectorSession session,
                    ConnectorTransactionHandle transaction,
                    Map<String, Argument> arguments,
                    ConnectorAccessControl accessControl) {
                String schema = text(arguments.get("SCHEMA_NAME"));
                String table = text(arguments.get("TABLE_NAME"));
                if (Policy.isControl(schema)
                        || runtime.call(Freshet::definitions)
                                        .find(schema, table)
                                        .orElse(null)
                                instanceof ViewDefinition) {
                    policy.checkStorageAccess(schema + "." + table);
                }
                return function.analyze(session, transaction, arguments, accessControl);
            }
        };
    }

    private static String text(@Nullable Argument argument) {
        return argument instanceof ScalarArgument scalar && scalar.getValue() instanceof Slice text
                ? text.toStringUtf8().toLowerCase(Locale.ROOT)
                : "";
    }
}
