package io.freshet.runtime.session;

import com.google.common.collect.Sets;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.source.Source;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.schema.TableLayout;
import io.freshet.runtime.Result;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.runtime.definition.ConnectionDefinition;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.runtime.definition.TableDefinition;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import io.freshet.sql.statement.Upstream;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** CREATE of sources, tables, schemas and connections. Each checks its options, then its columns, then its connection. */
final class Creation {
    static final String COMMIT_INTERVAL = "commit_checkpoint_interval";

    static final String BACKFILL = "backfill";
    private static final String APPEND_ONLY = "append_only";

    private final Call call;
    private final Registry registry;

    Creation(Call call) {
        this.call = call;
        registry = new Registry(call);
    }

    static Options optionsOf(ObjectKind kind, Statement.Create statement) {
        return new Options(kind.noun() + " \"" + statement.name().name() + "\"", statement.options());
    }

    /** The catalog that a source's or a sink's options or connection name; absent for the deployment's own. */
    static @Nullable CatalogSpec catalog(
            ObjectKind kind, Statement.Create statement, Options options, Optional<ConnectionDefinition> connection) {
        if (Collections.disjoint(statement.options().keySet(), CatalogSpec.OPTION_NAMES)) {
            return connection.map(ConnectionDefinition::catalog).orElse(null);
        }
        if (connection.isPresent()) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    "a " + kind.noun() + " takes either a connection or a catalog's options, not both");
        }
        return CatalogSpec.fromOptions(options);
    }

    static @Nullable Long commitSeconds(Options options) {
        return options.number(COMMIT_INTERVAL, 1, Duration.ofDays(1).toSeconds())
                .orElse(null);
    }

    /** Where a new view or sink begins in each of its sources. It also checks that the plan reads no system table. */
    static Map<String, String> starts(Call call, Plan plan, boolean skipExpired) {
        plan.requiredHost()
                .ifPresent(host -> call.notice("the query calls a function that " + host + " evaluates, so only " + host
                        + " can maintain it"));
        Map<String, String> starts = new HashMap<>();
        for (PlanNode.Scan scan : plan.scans()) {
            if (SystemTable.byId(scan.relationId()).isPresent()) {
                throw new FreshetException(
                        ErrorCode.NOT_SUPPORTED, "a query over " + scan.relationId() + " cannot be maintained");
            }
            if (call.names().byId(scan.relationId()) instanceof SourceDefinition definition) {
                starts.put(definition.id(), definition.start());
                if (skipExpired) {
                    try (Source source = call.deployment().connectors().open(definition.spec())) {
                        starts.put(
                                definition.id(),
                                source.available(
                                        definition.start(),
                                        call.deployment()
                                                .control()
                                                .withRecord(EpochRecord::positions)
                                                .get(definition.id())));
                    }
                }
            }
        }
        return starts;
    }

    static boolean skipsExpired(Options options) {
        return options.choice(BACKFILL, "all", "available").orElse("all").equals("available");
    }

    Result source(Statement.CreateSource statement) {
        new SourceCreation(call, ObjectKind.SOURCE, statement).create();
        return call.done("CREATE SOURCE");
    }

    Result table(Statement.CreateTable statement) {
        Options options = optionsOf(ObjectKind.TABLE, statement);
        Upstream upstream = statement.upstream();
        if (upstream == null && options.get("connector").isEmpty() && statement.format() == null) {
            plainTable(statement, options);
        } else if (statement.icebergEngine()) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "a table that a connector fills is always an Iceberg table; leave out ENGINE");
        } else if (upstream == null) {
            new SourceCreation(call, ObjectKind.TABLE, statement).create();
        } else {
            new SourceCreation(call, ObjectKind.TABLE, statement).createFrom(upstream);
        }
        return call.done("CREATE TABLE");
    }

    private void plainTable(Statement.CreateTable statement, Options options) {
        Definition.Header header = registry.header(ObjectKind.TABLE, statement.name(), statement.options(), null);
        if (statement.wildcard()
                || !statement.includes().isEmpty()
                || statement.columns().size() == 0
                || statement.keyNames().size() != statement.primaryKey().size()) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "a table without a connector must list all its columns, and takes no INCLUDE");
        }
        options.allowOnly(Sets.union(
                WatermarkOptions.NAMES,
                Set.of(
                        COMMIT_INTERVAL,
                        APPEND_ONLY,
                        TableLayout.FORMAT_VERSION,
                        TableLayout.PARTITIONING,
                        TableLayout.SORTED_BY)));
        Optional<ConnectionDefinition> connection = call.settings()
                .engineConnection()
                .filter(name -> statement.icebergEngine())
                .map(call.names()::connection);
        List<Integer> key = statement.primaryKey().isEmpty() ? null : statement.primaryKey();
        TableDefinition table = new TableDefinition(
                header,
                statement.columns(),
                key,
                new TablePlace(
                        connection.map(ConnectionDefinition::catalog).orElse(null), header.schema(), header.name()),
                statement.icebergEngine(),
                connection.map(Definition::id).orElse(null),
                commitSeconds(options),
                WatermarkOptions.read(options, statement.columns()),
                options.flag(APPEND_ONLY).orElse(false));
        registry.addWithTable(table, table.columns(), key, TableLayout.parse(options, table.columns()));
    }

    Result schema(Statement.CreateSchema statement) {
        call.access().checkCreateSchema(statement.name());
        if (!registry.schemaExists(statement.name())) {
            call.deployment().tables().lake(null).createSchema(statement.name());
        } else if (statement.ifNotExists()) {
            call.notice("schema \"" + statement.name() + "\" already exists, so nothing was created");
        } else {
            throw new FreshetException(ErrorCode.ALREADY_EXISTS, "schema \"" + statement.name() + "\" already exists");
        }
        return call.done("CREATE SCHEMA");
    }

    Result connection(Statement.CreateConnection statement) {
        Definition.Header header = registry.header(ObjectKind.CONNECTION, statement.name(), statement.options(), null);
        Options options = optionsOf(ObjectKind.CONNECTION, statement);
        options.allowOnly(Sets.union(CatalogSpec.OPTION_NAMES, Set.of("type")));
        options.require("type");
        options.choice("type", "iceberg");
        CatalogSpec catalog = CatalogSpec.fromOptions(options);
        call.deployment().tables().lake(catalog).check();
        registry.add(new ConnectionDefinition(header, catalog));
        return call.done("CREATE CONNECTION");
    }
}
