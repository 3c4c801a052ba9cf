package io.freshet.trino;

import static io.trino.spi.StandardErrorCode.INVALID_TABLE_PROPERTY;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import io.freshet.engine.type.Schema;
import io.freshet.runtime.Result;
import io.freshet.runtime.Session;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.runtime.definition.TableDefinition;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.sql.Dialect;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.RowFormat;
import io.freshet.sql.statement.Statement;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorMetadata;
import io.trino.plugin.iceberg.IcebergTableProperties;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.RetryMode;
import io.trino.spi.connector.SaveMode;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** CREATE TABLE and DROP TABLE for the sources and tables that Freshet defines. */
final class TableDefinitionMetadata extends ClassLoaderSafeConnectorMetadata {
    private final FreshetTransaction transaction;
    private final Policy policy;
    private final Notices notices;
    private final DefinedTableProperties properties;

    TableDefinitionMetadata(
            ConnectorMetadata inner,
            FreshetTransaction transaction,
            Policy policy,
            Notices notices,
            DefinedTableProperties properties) {
        super(inner, Calls.LOADER);
        this.transaction = transaction;
        this.policy = policy;
        this.notices = notices;
        this.properties = properties;
    }

    @Override
    public void createTable(ConnectorSession session, ConnectorTableMetadata table, SaveMode saveMode) {
        if (!isDefined(table)) {
            super.createTable(session, table, saveMode);
            return;
        }
        if (saveMode == SaveMode.REPLACE) {
            throw new TrinoException(
                    NOT_SUPPORTED, "A source or a table with a primary key cannot be created with OR REPLACE");
        }
        if (saveMode == SaveMode.IGNORE
                && getTableHandle(session, table.getTable(), Optional.empty(), Optional.empty()) != null) {
            return;
        }
        Map<String, Object> given = table.getProperties();
        boolean source = DefinedTableProperties.isSource(given);
        Map<String, String> options = source ? properties.sourceOptions(given) : properties.keyedTableOptions(given);
        Schema columns = Calls.get(() -> TrinoTypes.schemaOf(table.getColumns()));
        List<Integer> key = keyOf(table, columns);
        Name name = new Name(table.getTable().getSchemaName(), table.getTable().getTableName());
        RowFormat format = DefinedTableProperties.rowFormat(given);
        boolean stored = !source || !key.isEmpty();
        Statement.CreateRelation statement = stored
                ? new Statement.CreateTable(name, false, columns, key, options, format, false)
                : new Statement.CreateSource(name, false, columns, key, options, format);
        run(session, running -> running.create(statement));
    }

    @Override
    public ConnectorOutputTableHandle beginCreateTable(
            ConnectorSession session,
            ConnectorTableMetadata table,
            Optional<ConnectorTableLayout> layout,
            RetryMode retryMode,
            boolean replace) {
        if (isDefined(table)) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "A source or a table with a primary key cannot be created with AS; list its columns");
        }
        return super.beginCreateTable(session, table, layout, retryMode, replace);
    }

    @Override
    public void dropTable(ConnectorSession session, ConnectorTableHandle handle) {
        SchemaTableName name = getTableName(session, handle);
        Definition definition =
                transaction.find(session, name, Definition.class).orElse(null);
        if (definition != null && (definition.kind() == ObjectKind.SOURCE || definition.kind() == ObjectKind.TABLE)) {
            Statement drop = new Statement.Drop(
                    definition.kind(), new Name(name.getSchemaName(), name.getTableName()), false, false);
            run(session, running -> running.execute(drop));
        } else {
            super.dropTable(session, handle);
        }
    }

    @Override
    public ConnectorTableMetadata getTableMetadata(ConnectorSession session, ConnectorTableHandle handle) {
        ConnectorTableMetadata table = super.getTableMetadata(session, handle);
        Definition definition =
                transaction.find(session, table.getTable(), Definition.class).orElse(null);
        Map<String, Object> shown = table.getProperties();
        if (definition instanceof SourceDefinition source) {
            shown = DefinedTableProperties.describe(source);
        } else if (definition instanceof ViewDefinition fed && fed.ownSource().isPresent()) {
            shown = DefinedTableProperties.describe(fed.ownSource().orElseThrow());
        } else if (definition instanceof TableDefinition keyed && keyed.key() != null) {
            shown = DefinedTableProperties.describe(
                    keyed.columns().select(keyed.key()).names(), shown);
        }
        return new ConnectorTableMetadata(
                table.getTable(), table.getColumns(), shown, table.getComment(), table.getCheckConstraints());
    }

    /** ADD COLUMN asks this before it is refused, with the properties of a source or a view, which have no format version. */
    @Override
    public Optional<Type> getSupportedType(ConnectorSession session, Map<String, Object> tableProperties, Type type) {
        return tableProperties.containsKey(IcebergTableProperties.FORMAT_VERSION_PROPERTY)
                ? super.getSupportedType(session, tableProperties, type)
                : Optional.empty();
    }

    private static boolean isDefined(ConnectorTableMetadata table) {
        return DefinedTableProperties.isSource(table.getProperties())
                || !DefinedTableProperties.primaryKey(table.getProperties()).isEmpty();
    }

    /** Also refuses whatever a definition has no place for. */
    private static List<Integer> keyOf(ConnectorTableMetadata table, Schema columns) {
        List<Integer> key = new ArrayList<>();
        for (String name : DefinedTableProperties.primaryKey(table.getProperties())) {
            int index = columns.indexOf(name.toLowerCase(Locale.ROOT));
            if (index < 0 || key.contains(index)) {
                throw new TrinoException(
                        INVALID_TABLE_PROPERTY,
                        "The primary_key names \"" + name + (index < 0 ? "\", which is not a column" : "\" twice"));
            }
            key.add(index);
        }
        for (ColumnMetadata column : table.getColumns()) {
            if (column.getDefaultValue().isPresent()
                    || (!column.isNullable() && !key.contains(columns.indexOf(column.getName())))) {
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "Column \"" + column.getName()
                                + "\" of a source or keyed table can have neither DEFAULT nor NOT NULL");
            }
            if (table.getComment().isPresent() || column.getComment().isPresent()) {
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "A source has no comments, and a table with a primary key takes them from COMMENT ON");
            }
        }
        return key;
    }

    private void run(ConnectorSession session, Function<Session, Result> statement) {
        Session running =
                transaction.own(transaction.runtime().newSession(session, Dialect.TRINO, new NewTableAccess(policy)));
        notices.add(session, Calls.get(() -> statement.apply(running)));
    }
}
