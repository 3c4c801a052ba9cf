package io.freshet.trino;

import com.google.common.collect.Maps;
import io.freshet.runtime.Access;
import io.freshet.runtime.Session;
import io.freshet.runtime.SessionContext;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.sql.Dialect;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.Statement;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorMetadata;
import io.trino.plugin.iceberg.IcebergTableHandle;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorViewDefinition;
import io.trino.spi.connector.RetryMode;
import io.trino.spi.connector.SaveMode;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.TrinoPrincipal;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps the statements that take a name or a location off Freshet's names, and off local paths. */
final class NameGuardMetadata extends ClassLoaderSafeConnectorMetadata {
    private static final List<String> LOCATIONS = List.of("location", "data_location");

    private final FreshetTransaction transaction;
    private final Policy policy;

    NameGuardMetadata(ConnectorMetadata inner, FreshetTransaction transaction, Policy policy) {
        super(inner, Calls.LOADER);
        this.transaction = transaction;
        this.policy = policy;
    }

    @Override
    public void createSchema(
            ConnectorSession session, String schema, Map<String, Object> properties, TrinoPrincipal owner) {
        policy.checkNotControl(schema);
        checkLocations(properties);
        super.createSchema(session, schema, properties, owner);
    }

    @Override
    public void renameSchema(ConnectorSession session, String source, String target) {
        policy.checkNotControl(target);
        checkHoldsNoDefinition(session, source, "rename");
        super.renameSchema(session, source, target);
    }

    /** With CASCADE the definitions go first. One that something in another schema needs stops the statement. */
    @Override
    public void dropSchema(ConnectorSession session, String schema, boolean cascade) {
        policy.checkNotControl(schema);
        if (cascade) {
            Definitions definitions = transaction.definitions(session);
            List<Definition> own = definitions
                    .named()
                    .filter(definition -> definition.header().schema().equals(schema))
                    .toList();
            Stream.concat(
                            own.stream().flatMap(definition -> definitions.dependents(definition.id()).stream()),
                            writersInto(definitions, schema))
                    .filter(definition -> !own.contains(definition))
                    .findFirst()
                    .ifPresent(outsider -> {
                        throw new TrinoException(
                                FreshetErrorCode.FRESHET_HAS_DEPENDENTS,
                                "Cannot drop schema %s, which %s in schema %s uses"
                                        .formatted(
                                                schema,
                                                outsider.title(),
                                                outsider.header().schema()));
                    });
            Session dropping = transaction.runtime().newSession(session, Dialect.TRINO, Access.ALL);
            for (Definition definition : own.reversed()) {
                Statement drop = new Statement.Drop(
                        definition.kind(), new Name(schema, definition.header().name()), true, false);
                Calls.run(() -> dropping.execute(drop));
            }
        } else {
            checkHoldsNoDefinition(session, schema, "drop");
        }
        super.dropSchema(session, schema, cascade);
    }

    @Override
    public void createTable(ConnectorSession session, ConnectorTableMetadata table, SaveMode saveMode) {
        if (saveMode != SaveMode.IGNORE
                || getTableHandle(session, table.getTable(), Optional.empty(), Optional.empty()) == null) {
            checkNew(session, table);
            super.createTable(session, table, saveMode);
        }
    }

    @Override
    public ConnectorOutputTableHandle beginCreateTable(
            ConnectorSession session,
            ConnectorTableMetadata table,
            Optional<ConnectorTableLayout> layout,
            RetryMode retryMode,
            boolean replace) {
        checkNew(session, table);
        return super.beginCreateTable(session, table, layout, retryMode, replace);
    }

    @Override
    public void renameTable(ConnectorSession session, ConnectorTableHandle table, SchemaTableName newName) {
        claim(session, newName);
        super.renameTable(session, table, newName);
    }

    @Override
    public void setTableProperties(
            ConnectorSession session, ConnectorTableHandle table, Map<String, Optional<Object>> properties) {
        checkLocations(Maps.transformValues(Maps.filterValues(properties, Optional::isPresent), Optional::orElseThrow));
        super.setTableProperties(session, table, properties);
    }

    @Override
    public void createView(
            ConnectorSession session,
            SchemaTableName name,
            ConnectorViewDefinition view,
            Map<String, Object> properties,
            boolean replace) {
        checkLocations(properties);
        claim(session, name);
        super.createView(session, name, view, properties, replace);
    }

    @Override
    public void renameView(ConnectorSession session, SchemaTableName source, SchemaTableName target) {
        claim(session, target);
        super.renameView(session, source, target);
    }

    private void checkNew(ConnectorSession session, ConnectorTableMetadata table) {
        checkLocations(table.getProperties());
        if (getTableHandle(session, table.getTable(), Optional.empty(), Optional.empty())
                instanceof IcebergTableHandle replaced) {
            policy.checkNotOtherDeployment(replaced);
        }
        claim(session, table.getTable());
    }

    private void claim(ConnectorSession session, SchemaTableName name) {
        policy.checkUndefined(transaction.definitions(session), name);
        transaction.runtime().run(freshet -> {
            if (name.getSchemaName().equals(SessionContext.SHELL.schema())) {
                // The default schema is always listed, and is made when it is first needed.
                freshet.lake().createSchema(name.getSchemaName());
            }
        });
        transaction.writes(name);
    }

    private void checkLocations(Map<String, Object> properties) {
        LOCATIONS.stream()
                .map(properties::get)
                .filter(Objects::nonNull)
                .forEach(location -> policy.checkLocation(location.toString()));
    }

    private void checkHoldsNoDefinition(ConnectorSession session, String schema, String action) {
        policy.checkNotControl(schema);
        Definitions definitions = transaction.definitions(session);
        Stream.concat(
                        definitions
                                .named()
                                .filter(definition ->
                                        definition.header().schema().equals(schema)),
                        writersInto(definitions, schema))
                .findFirst()
                .ifPresent(definition -> {
                    throw new TrinoException(
                            StandardErrorCode.SCHEMA_NOT_EMPTY,
                            "Cannot %s schema %s, which %s uses".formatted(action, schema, definition.title()));
                });
    }

    private Stream<Definition.Maintained> writersInto(Definitions definitions, String schema) {
        return definitions.ofType(Definition.Maintained.class).stream()
                .map(Definition.Maintained::place)
                .filter(place -> place.namespace().equals(schema))
                .flatMap(place -> policy.writerOf(definitions, new SchemaTableName(schema, place.name())).stream());
    }
}
