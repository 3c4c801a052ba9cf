package io.freshet.trino;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterators;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.freshet.runtime.SessionContext;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.sql.statement.ObjectKind;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorMetadata;
import io.trino.plugin.base.classloader.ClassLoaderSafeIterator;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.RelationColumnsMetadata;
import io.trino.spi.connector.RelationCommentMetadata;
import io.trino.spi.connector.RelationType;
import io.trino.spi.connector.SchemaTableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Lists views as views and sources as tables, and leaves the control tables out. */
final class ListingMetadata extends ClassLoaderSafeConnectorMetadata {
    private final FreshetTransaction transaction;
    private final Policy policy;
    private final TrinoTypes types;

    ListingMetadata(ConnectorMetadata inner, FreshetTransaction transaction, Policy policy, TrinoTypes types) {
        super(inner, Calls.LOADER);
        this.transaction = transaction;
        this.policy = policy;
        this.types = types;
    }

    @Override
    public List<String> listSchemaNames(ConnectorSession session) {
        return Stream.concat(Stream.of(SessionContext.SHELL.schema()), super.listSchemaNames(session).stream())
                .filter(schema -> !policy.hides(schema))
                .distinct()
                .toList();
    }

    @Override
    public boolean schemaExists(ConnectorSession session, String schema) {
        return schema.equals(SessionContext.SHELL.schema())
                || (!policy.hides(schema) && super.schemaExists(session, schema));
    }

    @Override
    public List<SchemaTableName> listTables(ConnectorSession session, Optional<String> schema) {
        return List.copyOf(getRelationTypes(session, schema).keySet());
    }

    @Override
    public Map<SchemaTableName, RelationType> getRelationTypes(ConnectorSession session, Optional<String> schema) {
        Map<SchemaTableName, RelationType> relations =
                new HashMap<>(Maps.filterKeys(super.getRelationTypes(session, schema), this::isShown));
        own(session, schema)
                .forEach((name, definition) ->
                        relations.put(name, isView(definition) ? RelationType.MATERIALIZED_VIEW : RelationType.TABLE));
        return relations;
    }

    @Override
    public List<SchemaTableName> listMaterializedViews(ConnectorSession session, Optional<String> schema) {
        return Stream.concat(
                        Maps.filterValues(own(session, schema), ListingMetadata::isView).keySet().stream(),
                        super.listMaterializedViews(session, schema).stream())
                .toList();
    }

    @Override
    public Map<SchemaTableName, ConnectorMaterializedViewDefinition> getMaterializedViews(
            ConnectorSession session, Optional<String> schema) {
        Map<SchemaTableName, ConnectorMaterializedViewDefinition> views = new HashMap<>();
        listMaterializedViews(session, schema)
                .forEach(name -> getMaterializedView(session, name).ifPresent(view -> views.put(name, view)));
        return views;
    }

    @Override
    public ClassLoaderSafeIterator<RelationColumnsMetadata> streamRelationColumns(
            ConnectorSession session, Optional<String> schema, UnaryOperator<Set<SchemaTableName>> filter) {
        Map<SchemaTableName, Definition.Relation> own = own(session, schema);
        return new ClassLoaderSafeIterator<>(
                Iterators.concat(
                        super.streamRelationColumns(session, schema, others(own.keySet(), filter)),
                        Iterators.transform(
                                filter.apply(own.keySet()).iterator(),
                                name -> getMaterializedView(session, name)
                                        .map(view ->
                                                RelationColumnsMetadata.forMaterializedView(name, view.getColumns()))
                                        .orElseGet(() -> RelationColumnsMetadata.forTable(
                                                name,
                                                types.columns(requireNonNull(own.get(name))
                                                        .columns()))))),
                Calls.LOADER);
    }

    @Override
    public ClassLoaderSafeIterator<RelationCommentMetadata> streamRelationComments(
            ConnectorSession session, Optional<String> schema, UnaryOperator<Set<SchemaTableName>> filter) {
        Set<SchemaTableName> own = own(session, schema).keySet();
        return new ClassLoaderSafeIterator<>(
                Iterators.concat(
                        super.streamRelationComments(session, schema, others(own, filter)),
                        Iterators.transform(
                                filter.apply(own).iterator(),
                                name -> RelationCommentMetadata.forRelation(
                                        name,
                                        getMaterializedView(session, name)
                                                .flatMap(ConnectorMaterializedViewDefinition::getComment)))),
                Calls.LOADER);
    }

    private UnaryOperator<Set<SchemaTableName>> others(
            Set<SchemaTableName> own, UnaryOperator<Set<SchemaTableName>> filter) {
        return names -> filter.apply(ImmutableSet.copyOf(Sets.filter(Sets.difference(names, own), this::isShown)));
    }

    private static boolean isView(Definition definition) {
        return definition.kind() == ObjectKind.MATERIALIZED_VIEW;
    }

    private boolean isShown(SchemaTableName name) {
        return !policy.hides(name.getSchemaName());
    }

    /** The relations that the Iceberg connector lacks or misdescribes. Trino can spell only lower-case names. */
    private Map<SchemaTableName, Definition.Relation> own(ConnectorSession session, Optional<String> schema) {
        Map<SchemaTableName, Definition.Relation> own = new HashMap<>();
        for (Definition.Relation relation : transaction.definitions(session).ofType(Definition.Relation.class)) {
            SchemaTableName name = new SchemaTableName(
                    relation.header().schema(), relation.header().name());
            if ((relation instanceof ViewDefinition || RelayedHandle.relays(relation))
                    && schema.orElse(name.getSchemaName())
                            .equals(relation.header().schema())
                    && name.getTableName().equals(relation.header().name())) {
                own.put(name, relation);
            }
        }
        return own;
    }
}
