package io.freshet.trino;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.runtime.Access;
import io.freshet.runtime.Session;
import io.freshet.runtime.ViewRequest;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.sql.Dialect;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import io.trino.plugin.base.classloader.ClassLoaderSafeConnectorMetadata;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorMaterializedViewDefinition;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.MaterializedViewFreshness;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.PrincipalType;
import io.trino.spi.security.TrinoPrincipal;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** Trino's statements on materialized views. Trino has checked the user's rights before any of them gets here. */
final class ViewDefinitionMetadata extends ClassLoaderSafeConnectorMetadata {
    private final FreshetTransaction transaction;
    private final FreshetRuntime runtime;
    private final Policy policy;
    private final Notices notices;
    private final TrinoTypes types;

    ViewDefinitionMetadata(
            ConnectorMetadata inner, FreshetTransaction transaction, Policy policy, Notices notices, TrinoTypes types) {
        super(inner, Calls.LOADER);
        this.transaction = transaction;
        this.policy = policy;
        this.notices = notices;
        this.types = types;
        runtime = transaction.runtime();
    }

    @Override
    public void createMaterializedView(
            ConnectorSession session,
            SchemaTableName name,
            ConnectorMaterializedViewDefinition view,
            Map<String, Object> properties,
            boolean replace,
            boolean ignoreExisting) {
        if (ignoreExisting && getMaterializedView(session, name).isPresent()) {
            return;
        }
        checkName(name);
        ViewRequest request = new ViewRequest(
                nameOf(name),
                view.getOriginalSql(),
                ViewProperties.toOptions(properties),
                replace,
                ViewNotes.of(view, session.getUser()),
                planned -> checkColumns(planned, view.getColumns()));
        // Without a current catalog and schema, Trino has made sure that every name has all its parts.
        Session creating = transaction.own(runtime.newSession(
                session,
                Dialect.TRINO,
                view.getCatalog().orElse(runtime.catalogName()),
                view.getSchema().orElse(name.getSchemaName()),
                new PolicyAccess(policy)));
        notices.add(session, Calls.get(() -> creating.createView(request, progress -> {})));
    }

    @Override
    public void dropMaterializedView(ConnectorSession session, SchemaTableName name) {
        if (isOurs(session, name)) {
            run(session, new Statement.Drop(ObjectKind.MATERIALIZED_VIEW, nameOf(name), false, false));
        } else {
            super.dropMaterializedView(session, name);
        }
    }

    @Override
    public void renameMaterializedView(ConnectorSession session, SchemaTableName source, SchemaTableName target) {
        if (isOurs(session, source)) {
            checkName(target);
            run(session, new Statement.Rename(nameOf(source), nameOf(target)));
        } else {
            policy.checkUndefined(transaction.definitions(session), target);
            super.renameMaterializedView(session, source, target);
        }
    }

    @Override
    public boolean delegateMaterializedViewRefreshToConnector(ConnectorSession session, SchemaTableName name) {
        return isOurs(session, name);
    }

    @Override
    public CompletableFuture<?> refreshMaterializedView(ConnectorSession session, SchemaTableName name) {
        return CompletableFuture.runAsync(() -> run(session, new Statement.Refresh(nameOf(name))), runtime.threads());
    }

    @Override
    public Optional<ConnectorMaterializedViewDefinition> getMaterializedView(
            ConnectorSession session, SchemaTableName name) {
        return viewNamed(session, name)
                .map(view -> ViewNotes.describe(view, runtime.catalogName(), types))
                .or(() -> super.getMaterializedView(session, name));
    }

    @Override
    public Map<String, Object> getMaterializedViewProperties(
            ConnectorSession session, SchemaTableName name, ConnectorMaterializedViewDefinition definition) {
        return viewNamed(session, name)
                .map(view -> ViewProperties.fromOptions(view.options()))
                .orElse(Map.of());
    }

    /** Trino would recompute a view that is anything but fresh. A read enforces {@code max_staleness} instead. */
    @Override
    public MaterializedViewFreshness getMaterializedViewFreshness(
            ConnectorSession session, SchemaTableName name, boolean considerGracePeriod) {
        return isOurs(session, name)
                ? new MaterializedViewFreshness(MaterializedViewFreshness.Freshness.FRESH, Optional.empty())
                : super.getMaterializedViewFreshness(session, name, considerGracePeriod);
    }

    @Override
    public void setMaterializedViewColumnComment(
            ConnectorSession session, SchemaTableName name, String column, Optional<String> comment) {
        if (isOurs(session, name)) {
            annotate(session, name, notes -> ViewNotes.withColumnComment(notes, column, comment));
        } else {
            super.setMaterializedViewColumnComment(session, name, column, comment);
        }
    }

    @Override
    public void setMaterializedViewAuthorization(ConnectorSession session, SchemaTableName name, TrinoPrincipal owner) {
        if (isOurs(session, name) && owner.getType() == PrincipalType.USER) {
            annotate(session, name, notes -> ViewNotes.withOwner(notes, owner.getName()));
        } else {
            super.setMaterializedViewAuthorization(session, name, owner);
        }
    }

    private static void checkName(SchemaTableName name) {
        if (name.getTableName().contains("$")) {
            throw new TrinoException(
                    NOT_SUPPORTED, "The name of a view cannot hold a $, with which Trino names metadata tables");
        }
    }

    private void checkColumns(Schema planned, List<ConnectorMaterializedViewDefinition.Column> inferred) {
        if (planned.size() != inferred.size()) {
            throw new TrinoException(
                    NOT_SUPPORTED,
                    "Trino finds %s columns in the query, and Freshet %s".formatted(inferred.size(), planned.size()));
        }
        for (int index = 0; index < planned.size(); index++) {
            Field field = planned.field(index);
            String name = inferred.get(index).getName();
            Type type = types.typeManager().getType(inferred.get(index).getType());
            if (!field.name().equalsIgnoreCase(name) || !TrinoTypes.holds(field, type)) {
                throw new TrinoException(
                        NOT_SUPPORTED,
                        "Cannot maintain column \"%s\" of type %s, for which Freshet has \"%s\" of type %s; cast it to another type"
                                .formatted(name, type.getDisplayName(), field.name(), field.type()));
            }
        }
    }

    /** The other materialized views are those that Trino's Iceberg connector has put in the same catalog. */
    private boolean isOurs(ConnectorSession session, SchemaTableName name) {
        return viewNamed(session, name).isPresent();
    }

    /** A table that a connector fills is maintained and read as a view is, but Trino sees it as a table. */
    private Optional<ViewDefinition> viewNamed(ConnectorSession session, SchemaTableName name) {
        return transaction
                .find(session, name, ViewDefinition.class)
                .filter(view -> view.kind() == ObjectKind.MATERIALIZED_VIEW);
    }

    private void annotate(ConnectorSession session, SchemaTableName name, UnaryOperator<Map<String, String>> change) {
        Calls.run(() -> runtime.newSession(session, Dialect.TRINO, Access.ALL).annotate(nameOf(name), change));
    }

    private void run(ConnectorSession session, Statement statement) {
        Session running = transaction.own(runtime.newSession(session, Dialect.TRINO, Access.ALL));
        notices.add(session, Calls.get(() -> running.execute(statement)));
    }

    private static Name nameOf(SchemaTableName name) {
        return new Name(name.getSchemaName(), name.getTableName());
    }
}
