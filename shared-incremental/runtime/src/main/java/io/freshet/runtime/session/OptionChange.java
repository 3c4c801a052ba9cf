package io.freshet.runtime.session;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.Options;
import io.freshet.engine.Spelling;
import io.freshet.engine.capture.LogSource;
import io.freshet.engine.sink.Sink;
import io.freshet.engine.sink.SinkSpec;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.SourceSpec;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.schema.TableLayout;
import io.freshet.runtime.Access;
import io.freshet.runtime.control.Goal;
import io.freshet.runtime.definition.ConnectionDefinition;
import io.freshet.runtime.definition.ConnectorSink;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.Feed;
import io.freshet.runtime.definition.IcebergSource;
import io.freshet.runtime.definition.SinkDefinition;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.runtime.definition.TableDefinition;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.runtime.secret.Sealed;
import io.freshet.sql.parser.DefinitionText;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** ALTER with SET or RESET. The new options are checked, and then tried, before they take the place of the old. */
final class OptionChange {
    /** Options that say which rows there are, or how they are laid out. State that was made under one value is void under another. */
    private static final Set<String> FIXED = ImmutableSet.of(
            "connector",
            "connection",
            "topic",
            "path",
            "database.name",
            "schema.name",
            "table.name",
            "slot.name",
            "publication.name",
            "type",
            "primary_key",
            "force_append_only",
            "append_only",
            "create_table_if_not_exists",
            "catalog.type",
            "auto.schema.change",
            "watermark.column",
            "scan.startup.mode",
            "scan.startup.timestamp.millis",
            SourceSpec.KEY_ENCODE,
            Creation.BACKFILL,
            TableLayout.FORMAT_VERSION,
            TableLayout.PARTITIONING,
            TableLayout.PARTITION_BY,
            TableLayout.SORTED_BY);

    private static final Set<String> INTERVAL = Set.of(Creation.COMMIT_INTERVAL);

    private final Alteration alteration;
    private final Statement.AlterOptions statement;
    private final Call call;
    private final Definition target;
    private final Set<String> names;
    private final Definition.Header header;
    private final Options options;

    OptionChange(Alteration alteration, Statement.AlterOptions statement) {
        this.alteration = alteration;
        this.statement = statement;
        call = alteration.call();
        target = alteration.target();
        names = ImmutableSet.<String>builder()
                .addAll(statement.set().keySet())
                .addAll(statement.reset())
                .build();
        header = alteration.header(changed(target.header().options(), name -> true), this::edited);
        options = new Options(target.title(), header.options());
    }

    private Map<String, String> changed(Map<String, String> old, Predicate<String> applies) {
        Map<String, String> result = new HashMap<>(old);
        result.putAll(Maps.filterKeys(statement.set(), applies::test));
        statement.reset().forEach(result::remove);
        return result;
    }

    private DefinitionText edited(DefinitionText old) {
        DefinitionText text = old;
        for (String name : names) {
            String value = statement.set().get(name);
            text = value == null ? text.withoutOption(name) : new Sealing(call).show(text, name, value);
        }
        return text;
    }

    void apply() {
        Map<String, String> old = target.header().options();
        for (String name : names) {
            if (statement.reset().contains(name) && !old.containsKey(name)) {
                throw alteration.refusal(
                        ErrorCode.INVALID_OPTION,
                        "it has no option \"" + name + "\"" + Spelling.hint(name, old.keySet()));
            }
            if (FIXED.contains(name)
                    && !Objects.equals(old.get(name), header.options().get(name))) {
                throw alteration.refusal(
                        ErrorCode.INVALID_OPTION,
                        "option \"" + name + "\" is fixed at CREATE; to change it, drop and create the "
                                + target.kind().noun());
            }
        }
        call.checkLocations(statement.set());
        // The new options may send the secrets that it keeps to another server.
        header.options().values().stream()
                .flatMap(value -> Sealed.secretId(value).stream())
                .map(id -> call.names().byId(id).header())
                .forEach(secret ->
                        call.access().check(Access.Action.SHOW, ObjectKind.SECRET, secret.schema(), secret.name()));
        if (target instanceof ConnectionDefinition) {
            ConnectionDefinition connection = new ConnectionDefinition(header, catalog());
            call.deployment().tables().lake(connection.catalog()).check();
            Definitions before = call.names().definitions();
            users(before).forEach(user -> checkReaches(user, connection.catalog()));
            alteration.redefine(connection, definitions -> reconnected(definitions, connection.catalog()));
        } else {
            alteration.redefine(altered(), same -> same);
        }
        alteration.await(Goal.Aim.RECORD, List.of());
    }

    private Definition altered() {
        if (target instanceof SourceDefinition source) {
            return source(source).named(header);
        }
        if (target instanceof ViewDefinition table) {
            return fedTable(table);
        }
        if (target instanceof TableDefinition table) {
            allowOnly(Sets.union(INTERVAL, WatermarkOptions.NAMES));
            return new TableDefinition(
                    header,
                    table.columns(),
                    table.key(),
                    table.place(),
                    table.icebergEngine(),
                    table.connectionId(),
                    Creation.commitSeconds(options),
                    WatermarkOptions.read(options, table.columns()),
                    table.appendOnly());
        }
        if (target instanceof IcebergSource source) {
            return new IcebergSource(
                    header,
                    source.columns(),
                    place(source, source.connectionId(), WatermarkOptions.NAMES),
                    source.connectionId(),
                    WatermarkOptions.read(options, source.columns()));
        }
        if (target instanceof SinkDefinition sink) {
            return at(
                    sink,
                    header,
                    place(sink, sink.tableId() == null ? sink.connectionId() : sink.tableId(), INTERVAL),
                    Creation.commitSeconds(options));
        }
        if (!(target instanceof ConnectorSink sink)) {
            throw alteration.refusal(ErrorCode.INVALID_OPTION, "it has no option that can be changed");
        }
        SinkSpec old = sink.spec();
        SinkSpec spec = new SinkSpec(
                old.name(),
                old.id(),
                old.schema(),
                old.key(),
                old.appendOnly(),
                changed(old.options(), name -> !FIXED.contains(name)),
                old.format(),
                old.encoding());
        try (Sink tried = call.deployment().connectors().open(spec)) {
            tried.check();
        }
        return new ConnectorSink(header, sink.plan(), sink.starts(), spec);
    }

    private void allowOnly(Set<String> alterable) {
        new Options(target.title(), Maps.filterKeys(statement.set(), name -> !FIXED.contains(name)))
                .allowOnly(alterable);
    }

    private Definition fedTable(ViewDefinition table) {
        Feed feed = requireNonNull(table.feed());
        if (feed.source() == null && !INTERVAL.containsAll(names)) {
            throw alteration.hasNoSource();
        }
        return new ViewDefinition(
                header,
                table.revision(),
                table.plan(),
                table.starts(),
                table.place(),
                Creation.commitSeconds(options),
                table.maxStalenessMillis(),
                changed(table.options(), INTERVAL::contains),
                table.notes(),
                feed.source() == null ? feed : feed.withSource(source(feed.source())));
    }

    private SourceDefinition source(SourceDefinition old) {
        SourceSpec spec = old.spec()
                .withOptions(changed(
                        old.spec().options(),
                        name -> !FIXED.contains(name)
                                && !WatermarkOptions.NAMES.contains(name)
                                && !(target instanceof ViewDefinition && INTERVAL.contains(name))));
        try (Source source = call.deployment().connectors().open(spec)) {
            if (source instanceof LogSource log) {
                Captures.checkReaches(log, call.names().definitions().capturesOf(old.id()));
            } else {
                source.end();
            }
        }
        return new SourceDefinition(
                old.header(), spec, old.start(), WatermarkOptions.read(options, spec.schema()), old.form());
    }

    /** Where a source's or sink's table is now. One that has its catalog from elsewhere takes no catalog's options. */
    private TablePlace place(Definition.Located located, @Nullable String catalogFrom, Set<String> others) {
        allowOnly(Sets.union(others, CatalogSpec.OPTION_NAMES));
        TablePlace place = located.place();
        if (Collections.disjoint(names, CatalogSpec.OPTION_NAMES)) {
            return place;
        }
        if (catalogFrom != null || place.catalog() == null) {
            throw alteration.refusal(
                    ErrorCode.INVALID_OPTION,
                    "its catalog is that of "
                            + (catalogFrom == null
                                    ? "the deployment"
                                    : call.names().byId(catalogFrom).title()));
        }
        CatalogSpec catalog = CatalogSpec.fromOptions(options);
        checkReaches(located, catalog);
        return new TablePlace(catalog, place.namespace(), place.name());
    }

    private CatalogSpec catalog() {
        allowOnly(CatalogSpec.OPTION_NAMES);
        return CatalogSpec.fromOptions(options);
    }

    private void checkReaches(Definition.Located user, CatalogSpec catalog) {
        TablePlace place = user.place();
        if (call.deployment()
                .tables()
                .find(new TablePlace(catalog, place.namespace(), place.name()))
                .isEmpty()) {
            throw alteration.refusal(
                    ErrorCode.NOT_FOUND, "table " + place + " of " + user.title() + " is not in " + catalog);
        }
    }

    /** What has its table in the connection's catalog: those that name it, and the sinks that stream into such tables. */
    private List<Definition.Located> users(Definitions definitions) {
        return definitions.ofType(Definition.Located.class).stream()
                .filter(user -> (user instanceof SinkDefinition sink && sink.tableId() != null
                                ? definitions.require(sink.tableId())
                                : user)
                        .ownDependencies()
                        .anyMatch(target.id()::equals))
                .toList();
    }

    private Definitions reconnected(Definitions definitions, CatalogSpec catalog) {
        Definitions result = definitions;
        for (Definition.Located user : users(definitions)) {
            TablePlace place = new TablePlace(
                    catalog, user.place().namespace(), user.place().name());
            Definition moved;
            if (user instanceof SinkDefinition sink) {
                moved = at(sink, sink.header(), place, sink.commitSeconds());
            } else if (user instanceof IcebergSource source) {
                moved = new IcebergSource(
                        source.header(), source.columns(), place, source.connectionId(), source.watermark());
            } else {
                moved = ((Definition.Owner) user).named(user.header(), place);
            }
            result = result.replacing(moved, List.of());
        }
        return result;
    }

    private static SinkDefinition at(
            SinkDefinition sink, Definition.Header header, TablePlace place, @Nullable Long commitSeconds) {
        return new SinkDefinition(
                header,
                sink.revision(),
                sink.plan(),
                sink.starts(),
                place,
                commitSeconds,
                sink.history(),
                sink.appends(),
                sink.tableId(),
                sink.connectionId());
    }
}
