package io.freshet.runtime.session;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.Spelling;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.iceberg.schema.SchemaEvolution;
import io.freshet.iceberg.schema.TableLayout;
import io.freshet.runtime.Access;
import io.freshet.runtime.Result;
import io.freshet.runtime.definition.ConnectionDefinition;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.SinkDefinition;
import io.freshet.runtime.definition.TableDefinition;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.deployment.Tables;
import io.freshet.runtime.outbox.SinkConnectors;
import io.freshet.sql.rewrite.SinkPlans;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** CREATE SINK, and the INSERT that keeps streaming. */
final class SinkCreation {
    private static final Set<String> OPTIONS = ImmutableSet.<String>builder()
            .add("connector", "type", "primary_key", "force_append_only", "connection")
            .add("database.name", "table.name", "create_table_if_not_exists")
            .add(Creation.COMMIT_INTERVAL, Creation.BACKFILL)
            .add(TableLayout.FORMAT_VERSION, TableLayout.PARTITION_BY, TableLayout.SORTED_BY)
            .addAll(CatalogSpec.OPTION_NAMES)
            .build();

    private final Call call;
    private final Registry registry;

    /** A query's plan as its sink takes it. */
    record Shaped(Plan plan, boolean history) {}

    SinkCreation(Call call) {
        this.call = call;
        registry = new Registry(call);
    }

    Result sink(Statement.CreateSink statement) {
        if (QueuedCreation.handles(statement)) {
            return new QueuedCreation(call).sink(statement);
        }
        return statement.into() == null ? iceberg(statement) : new SinkInto(call).create(statement);
    }

    /** The plan that the sink would have. */
    Plan plan(Statement.CreateSink statement) {
        if (QueuedCreation.handles(statement)) {
            return new QueuedCreation(call).plan(statement);
        }
        return (statement.into() == null ? shape(statement) : new SinkInto(call).shape(statement)).plan();
    }

    private Result iceberg(Statement.CreateSink statement) {
        Definition.Header header = registry.header(ObjectKind.SINK, statement.name(), statement.options(), null);
        Options options = checkedOptions(statement);
        Optional<ConnectionDefinition> connection =
                options.get("connection").map(SessionSettings::nameOf).map(call.names()::connection);
        TablePlace place = new TablePlace(
                Creation.catalog(ObjectKind.SINK, statement, options, connection),
                options.require("database.name"),
                options.require("table.name"));
        if (place.namespace().equals(ControlTable.NAMESPACE)) {
            throw options.invalid("database.name", "a namespace other than Freshet's own");
        }
        Long commitSeconds = Creation.commitSeconds(options);

        boolean skipExpired = Creation.skipsExpired(options);
        boolean create = options.flag("create_table_if_not_exists").orElse(true);
        Shaped shaped = shape(statement);
        Schema columns = shaped.plan().schema();
        TableLayout layout = TableLayout.parse(options, columns);
        call.maintenance().requireMaintainer();
        SinkDefinition sink = new SinkDefinition(
                header.using(call.names().used(Definition.Expanded.class)),
                header.id(),
                shaped.plan(),
                Creation.starts(call, shaped.plan(), skipExpired),
                place,
                commitSeconds,
                shaped.history(),
                options.require("type").equalsIgnoreCase("append-only"),
                null,
                connection.map(Definition::id).orElse(null));
        Tables tables = call.deployment().tables();
        refuseLoop(sink, sink.place());
        tables.lake(place.catalog()).check();
        Optional<Table> existing = tables.find(place);
        if (call.isGuarded(place)) {
            for (Access.Action action : existing.isPresent()
                    ? List.of(Access.Action.INSERT, Access.Action.DELETE)
                    : List.of(Access.Action.CREATE)) {
                call.access().check(action, ObjectKind.TABLE, place.namespace(), place.name());
            }
        }
        if (existing.isPresent()) {
            for (Field column : SchemaEvolution.missing(columns, existing.get(), place.toString())) {
                call.notice("table " + place + " gains the column \"" + column.name()
                        + "\", which is NULL in the rows that it keeps");
            }
            if (!layout.isMetBy(existing.get())) {
                call.notice("table " + place + " exists, and keeps its own partitioning and sort order");
            }
            registry.add(sink);
        } else if (create) {
            registry.addWithTable(sink, columns, null, layout);
        } else {
            throw new FreshetException(
                    ErrorCode.NOT_FOUND, "table " + place + " does not exist, and create_table_if_not_exists is false");
        }
        registry.awaitCaughtUp(sink, existing.isEmpty());
        return call.done("CREATE SINK");
    }

    void refuseLoop(Definition.Computed sink, TablePlace place) {
        for (String id : call.names().definitions().upstream(sink.inputs(), true)) {
            if (call.names().byId(id) instanceof Definition.Located table
                    && table.kind() == ObjectKind.TABLE
                    && table.place()
                            .sameTable(place, call.deployment().settings().catalog())) {
                throw new FreshetException(
                        ErrorCode.INVALID_STATEMENT, "a query that reads " + table.title() + " cannot stream into it");
            }
        }
    }

    private static Options checkedOptions(Statement.CreateSink statement) {
        Options options = Creation.optionsOf(ObjectKind.SINK, statement);
        options.choice(
                "connector",
                Stream.concat(Stream.of("iceberg"), SinkConnectors.names().stream())
                        .toArray(String[]::new));
        options.allowOnly(OPTIONS);
        options.require("connector");
        if (statement.format() != null) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "an Iceberg sink takes no FORMAT; give type = 'upsert' or type = 'append-only'");
        }
        options.require("type");
        return options;
    }

    Shaped shape(Statement.CreateSink statement) {
        Options options = checkedOptions(statement);
        boolean upsert =
                options.choice("type", "upsert", "append-only").orElseThrow().equals("upsert");
        boolean force = options.flag("force_append_only").orElse(false);
        if (upsert && force) {
            throw options.invalid("force_append_only", "false in an upsert sink");
        }
        Plan plan = call.authorized(call.planner(true).view(statement.query()));
        List<Integer> key = keyOf(options, plan.schema());
        if (upsert) {
            return new Shaped(upsert(plan, key), false);
        }
        if (plan.appendOnly()) {
            return new Shaped(plan.withKey(null), false);
        }
        if (!force) {
            call.notice(
                    "the query's rows can change, so the table is a history: every change is a row, with _op and _epoch added");
        }
        return new Shaped(SinkPlans.history(plan, !force), true);
    }

    Plan upsert(Plan plan, @Nullable List<Integer> key) {
        if (key != null && !SinkPlans.isUnique(plan, key)) {
            call.notice("the query may have several rows for one ("
                    + String.join(", ", plan.schema().select(key).names()) + "); the newest wins");
        }
        return SinkPlans.upsert(plan, key);
    }

    /** The columns of {@code primary_key}, if it is given. */
    static @Nullable List<Integer> keyOf(Options options, Schema columns) {
        return options.get("primary_key").map(names -> keyOf(names, columns)).orElse(null);
    }

    private static List<Integer> keyOf(String names, Schema columns) {
        return Splitter.on(',')
                .trimResults()
                .splitToStream(names)
                .map(name -> {
                    int index = columns.indexOf(name) >= 0
                            ? columns.indexOf(name)
                            : columns.indexOf(name.toLowerCase(Locale.ROOT));
                    if (index < 0) {
                        throw new FreshetException(
                                ErrorCode.INVALID_OPTION,
                                "primary_key names \"" + name + "\", which is not a column of the sink's query"
                                        + Spelling.hint(name, columns.names()));
                    }
                    return index;
                })
                .distinct()
                .toList();
    }

    private Plan streamed(Statement.Insert statement, TableDefinition table) {
        return fitted(call.planner(true).stream(statement, call.relations(true).byId(table.id())), table);
    }

    /** The plan whose result a table can take. */
    Plan fitted(Plan query, TableDefinition table) {
        Plan plan = table.key() == null ? query.withKey(null) : upsert(query, table.key());
        if (table.appendOnly() && !plan.appendOnly()) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT, table.title() + " is APPEND ONLY, but the query's rows can change");
        }
        return plan;
    }

    /** The plan that a sink's own statement has now. */
    Plan replan(Statement statement, SinkDefinition sink) {
        if (statement instanceof Statement.Insert insert) {
            return streamed(insert, (TableDefinition) call.names().byId(requireNonNull(sink.tableId())));
        }
        Statement.CreateSink create = (Statement.CreateSink) statement;
        Shaped shaped = create.into() == null
                ? shape(create)
                : new SinkInto(call)
                        .shape(create, (TableDefinition) call.names().byId(requireNonNull(sink.tableId())));
        if (sink.history() || shaped.history()) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT, "it would have to write its history of changes anew");
        }
        return shaped.plan();
    }

    /** Makes the sink that mirrors an INSERT's query into its table. */
    Result stream(Statement.Insert statement, TableDefinition table) {
        Definitions definitions = call.names().definitions();
        Plan plan = streamed(statement, table);
        String schema = table.header().schema();
        String name = IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> table.header().name() + "_sink" + (number == 1 ? "" : "_" + number))
                .filter(candidate -> definitions.find(schema, candidate).isEmpty())
                .findFirst()
                .orElseThrow();
        Definition.Header header = registry.header(ObjectKind.SINK, new Name(schema, name), Map.of(), null);
        Definition sink = stream(header, new Shaped(plan, false), table, new Options("INSERT", Map.of()));
        call.notice("this INSERT keeps streaming, as " + sink.title() + "; DROP SINK stops it");
        return call.done("CREATE SINK");
    }

    /** Makes the sink that alone writes a table of the Iceberg engine. */
    Definition stream(Definition.Header header, Shaped shaped, TableDefinition table, Options options) {
        call.names().definitions().streamInto(table.id()).ifPresent(sink -> {
            throw new FreshetException(
                    ErrorCode.ALREADY_EXISTS,
                    sink.title() + " already streams into " + table.title() + "; drop it to change the query");
        });
        Long commitSeconds = Creation.commitSeconds(options);
        call.maintenance().requireMaintainer();
        Plan plan = shaped.plan();
        SinkDefinition sink = new SinkDefinition(
                header.using(call.names().used(Definition.Expanded.class)),
                header.id(),
                plan,
                Creation.starts(call, plan, Creation.skipsExpired(options)),
                table.place(),
                commitSeconds == null ? table.commitSeconds() : commitSeconds,
                shaped.history() && plan.appendOnly(),
                plan.appendOnly(),
                table.id(),
                null);
        refuseLoop(sink, sink.place());
        registry.add(sink);
        registry.awaitCaughtUp(sink, false);
        return sink;
    }
}
