package io.freshet.trino;

import static io.trino.spi.StandardErrorCode.INVALID_FUNCTION_ARGUMENT;
import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.spi.type.VarcharType.VARCHAR;

import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.freshet.runtime.Session;
import io.freshet.runtime.SessionContext;
import io.freshet.runtime.subscribe.ChangeFeed;
import io.freshet.sql.Dialect;
import io.freshet.sql.statement.Name;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorAccessControl;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.Descriptor;
import io.trino.spi.function.table.ReturnTypeSpecification;
import io.trino.spi.function.table.ScalarArgument;
import io.trino.spi.function.table.ScalarArgumentSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code system.changes}: what a subscription has kept. Its call becomes a scan that the coordinator relays. */
final class ChangesFunction extends AbstractConnectorTableFunction {
    private static final String SUBSCRIPTION = "SUBSCRIPTION";
    private static final String AFTER_EPOCH = "AFTER_EPOCH";
    private static final String SCHEMA_NAME = "SCHEMA_NAME";

    private final FreshetRuntime runtime;
    private final Policy policy;
    private final TrinoTypes types;

    ChangesFunction(FreshetRuntime runtime, Policy policy, TrinoTypes types) {
        super(
                "system",
                "changes",
                List.of(
                        ScalarArgumentSpecification.builder()
                                .name(SUBSCRIPTION)
                                .type(VARCHAR)
                                .build(),
                        ScalarArgumentSpecification.builder()
                                .name(AFTER_EPOCH)
                                .type(BIGINT)
                                .defaultValue(null)
                                .build(),
                        ScalarArgumentSpecification.builder()
                                .name(SCHEMA_NAME)
                                .type(VARCHAR)
                                .defaultValue(Slices.utf8Slice(SessionContext.SHELL.schema()))
                                .build()),
                ReturnTypeSpecification.GenericTable.GENERIC_TABLE,
                "The changes that a subscription has kept, after an epoch if one is given");
        this.runtime = runtime;
        this.policy = policy;
        this.types = types;
    }

    @Override
    public TableFunctionAnalysis analyze(
            ConnectorSession session,
            ConnectorTransactionHandle transaction,
            Map<String, Argument> arguments,
            ConnectorAccessControl control) {
        SchemaTableName name = new SchemaTableName(text(arguments, SCHEMA_NAME), text(arguments, SUBSCRIPTION));
        Session checked = runtime.newSession(session, Dialect.POSTGRES, new UserAccess(policy, control, runtime));
        return Calls.get(() -> {
            ChangeFeed feed = checked.changes(new Name(name.getSchemaName(), name.getTableName()));
            checkDistinct(name, feed.columns().names());
            long latest = feed.latestEpoch();
            long after = value(arguments, AFTER_EPOCH) instanceof Long epoch ? epoch : feed.oldestEpoch();
            List<RelayedColumn> columns = RelayedColumn.of(feed.columns(), types);
            return TableFunctionAnalysis.builder()
                    .returnedType(Descriptor.descriptor(
                            Lists.transform(columns, RelayedColumn::name),
                            Lists.transform(columns, RelayedColumn::type)))
                    .handle(new ChangesHandle(name, feed.subscription().id(), columns, after, latest))
                    .build();
        });
    }

    /** A relation may have a column such as {@code op} of its own, and Trino tells columns apart by name. */
    private static void checkDistinct(SchemaTableName subscription, List<String> columns) {
        Set<String> seen = new HashSet<>();
        for (String column : columns) {
            if (!seen.add(column.toLowerCase(Locale.ROOT))) {
                throw new TrinoException(
                        StandardErrorCode.NOT_SUPPORTED,
                        "The changes of %s have two columns named \"%s\"; subscribe to a materialized view that renames it"
                                .formatted(subscription, column));
            }
        }
    }

    private static @Nullable Object value(Map<String, Argument> arguments, String name) {
        return arguments.get(name) instanceof ScalarArgument scalar ? scalar.getValue() : null;
    }

    private static String text(Map<String, Argument> arguments, String name) {
        if (value(arguments, name) instanceof Slice text && text.length() > 0) {
            return text.toStringUtf8();
        }
        throw new TrinoException(INVALID_FUNCTION_ARGUMENT, name + " can be neither NULL nor empty");
    }
}
