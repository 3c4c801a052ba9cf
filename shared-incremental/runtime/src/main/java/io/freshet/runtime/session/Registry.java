package io.freshet.runtime.session;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.iceberg.schema.TableLayout;
import io.freshet.runtime.Access;
import io.freshet.runtime.SessionContext;
import io.freshet.runtime.control.Goal;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.SinkDefinition;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Adds and removes definitions together with their Iceberg tables. The two cannot change in one commit, so a table is
 * listed as unowned while it is being made or dropped: whoever finds it so after a crash may drop it.
 */
final class Registry {
    private static final Logger LOG = LoggerFactory.getLogger(Registry.class);

    private final Call call;
    private final Deployment deployment;

    Registry(Call call) {
        this.call = call;
        deployment = call.deployment();
    }

    /** A header for a new definition, which the user must be allowed to make. Its name must be free, or that of what it replaces. */
    Definition.Header header(ObjectKind kind, Name name, Map<String, String> options, @Nullable Definition replaced) {
        String schema = call.names().schemaOf(name);
        call.access().check(Access.Action.CREATE, kind, schema, name.name());
        call.checkLocations(options);
        if (!schemaExists(schema)) {
            throw new FreshetException(ErrorCode.NOT_FOUND, "schema \"" + schema + "\" does not exist");
        }
        if (replaced == null) {
            call.names().definitions().requireFree(schema, name.name());
        }
        SessionContext context = call.settings().context();
        return new Definition.Header(
                UUID.randomUUID().toString(),
                schema,
                name.name(),
                call.text(),
                new Definition.Wording(
                        context.dialect(), context.catalog(), context.schema(), Set.copyOf(context.catalogNames())),
                List.of(),
                Map.copyOf(options),
                false);
    }

    /** Whether a schema exists, which must not be one of Freshet's own. */
    boolean schemaExists(String schema) {
        if (schema.equals(SystemTable.SCHEMA) || schema.equals(ControlTable.NAMESPACE)) {
            throw new FreshetException(ErrorCode.INVALID_STATEMENT, "schema \"" + schema + "\" is Freshet's own");
        }
        return schema.equals(SessionContext.SHELL.schema())
                || deployment.tables().lake(null).hasSchema(schema);
    }

    /** Adds a definition whose table, if it has one, exists. */
    void add(Definition definition) {
        deployment.control().define(definitions -> admit(definitions, definition));
    }

    /** Makes a definition's table, and adds the definition. */
    void addWithTable(Definition.Stored definition, Schema columns, @Nullable List<Integer> key, TableLayout layout) {
        Definitions.Unowned claim = unowned(definition);
        CatalogSpec own = deployment.settings().catalog();
        Definitions claimed = deployment.control().define(definitions -> {
            admit(definitions, definition);
            return definitions.withUnowned(claim);
        });
        try {
            for (Definitions.Unowned other : claimed.unowned()) {
                if (!other.equals(claim) && other.place().sameTable(claim.place(), own)) {
                    discardIfUnowned(other);
                }
            }
            deployment.tables().create(definition, columns, key, layout);
            deployment.control().define(definitions -> {
                if (!definitions.unowned().contains(claim)) {
                    throw new FreshetException(
                            ErrorCode.CONFLICT, "another statement is creating table " + claim.place());
                }
                return admit(definitions, definition).withoutUnowned(claim.id());
            });
        } catch (RuntimeException e) {
            undo(definition, true, e);
            throw e;
        }
    }

    /** Takes over another statement's claim, so that it can no longer succeed, and drops its table. */
    private void discardIfUnowned(Definitions.Unowned table) {
        Definitions.Unowned revoked = new Definitions.Unowned(table.id(), table.place(), 0);
        Definitions after = deployment
                .control()
                .define(definitions ->
                        definitions.unowned().contains(table) ? definitions.withUnowned(revoked) : definitions);
        if (after.unowned().contains(revoked)) {
            deployment.discard(revoked);
        }
    }

    private Definitions admit(Definitions definitions, Definition definition) {
        definitions.requireFree(
                definition.header().schema(), definition.header().name());

        if (definition instanceof Definition.Stored stored) {
            String streamsInto = stored instanceof SinkDefinition sink ? sink.tableId() : null;
            for (Definition.Stored other : definitions.ofType(Definition.Stored.class)) {
                if (!other.id().equals(streamsInto)
                        && other.place()
                                .sameTable(stored.place(), deployment.settings().catalog())) {
                    throw new FreshetException(
                            ErrorCode.ALREADY_EXISTS,
                            "table " + stored.place() + " is already written by " + other.title());
                }
            }
        }
        return definitions.with(definition, call.names().foreignInputs(definition));
    }

    private Definitions.Unowned unowned(Definition.Stored definition) {
        return new Definitions.Unowned(definition.id(), definition.place(), deployment.nowMillis());
    }

    /** Differs from the definition's claim, so that it takes a swap, which defeats a CREATE's that may yet land. */
    private Definitions.Unowned unownedAnew(Definition.Stored definition, Definitions definitions) {
        long since = definitions.unowned().stream()
                .filter(claim -> claim.id().equals(definition.id()))
                .mapToLong(claim -> claim.sinceMillis() + 1)
                .reduce(deployment.nowMillis(), Math::max);
        return new Definitions.Unowned(definition.id(), definition.place(), since);
    }

    /** Waits until views or sinks have caught up and are committed, unless the session says not to. */
    void await(List<? extends Definition> jobs) {
        if (call.settings().backgroundDdl()) {
            jobs.forEach(job ->
                    call.notice(job.title() + " is backfilling in the background; system.relations shows its status"));
        } else {
            call.maintenance()
                    .await(
                            new Goal(
                                    Goal.Aim.FLUSH,
                                    jobs.stream().map(Definition::id).toList()),
                            call);
        }
    }

    /** Waits for a new view or sink, which is removed again if it cannot catch up. */
    void awaitCaughtUp(Definition definition, boolean madeTable) {
        try {
            await(List.of(definition));
        } catch (RuntimeException e) {
            undo(definition, madeTable, e);
            throw e;
        }
    }

    void undo(Definition definition, boolean dropTable, RuntimeException failure) {
        try {
            remove(definition, false, dropTable);
        } catch (RuntimeException e) {
            failure.addSuppressed(e);
            LOG.warn("Cannot undo the creation of {}: {}", definition.title(), FreshetException.describe(e));
        }
    }

    /**
     * Removes a definition, and with {@code cascade} all that depend on it. A dependent sink keeps its table.
     *
     * @return what was removed besides
     */
    List<Definition> remove(Definition definition, boolean cascade, boolean dropTable) {
        List<Definition> dependents = new ArrayList<>();
        List<Definitions.Unowned> tables = new ArrayList<>();
        deployment.control().define(definitions -> {
            dependents.clear();
            dependents.addAll(definitions.dependents(definition.id()));
            if (!cascade && !dependents.isEmpty()) {
                throw new FreshetException(
                        ErrorCode.HAS_DEPENDENTS,
                        "cannot drop %s, which is used by %s; drop %s first, or add CASCADE"
                                .formatted(
                                        definition.title(),
                                        String.join(", ", Lists.transform(dependents, Definition::title)),
                                        dependents.size() == 1 ? "that" : "those"));
            }
            tables.clear();
            Definitions rest = definitions;
            for (Definition gone : Iterables.concat(dependents, List.of(definition))) {
                rest = rest.without(gone.id());
                if (gone instanceof Definition.Stored stored
                        && (gone.equals(definition) ? dropTable : gone.kind() != ObjectKind.SINK)) {
                    Definitions.Unowned table = unownedAnew(stored, definitions);
                    tables.add(table);
                    rest = rest.withUnowned(table);
                }
            }
            return rest;
        });
        List<String> ids = Stream.concat(dependents.stream(), Stream.of(definition))
                .map(Definition::id)
                .toList();
        try {
            call.maintenance().await(new Goal(Goal.Aim.STOP, ids), progress -> {});
            tables.forEach(deployment::discard);
        } catch (FreshetException e) {
            call.notice("the Iceberg table is dropped later: " + e.getMessage());
        }
        return dependents;
    }
}
