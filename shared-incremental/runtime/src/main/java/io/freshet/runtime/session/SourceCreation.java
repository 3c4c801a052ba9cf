package io.freshet.runtime.session;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.Spelling;
import io.freshet.engine.capture.Capture;
import io.freshet.engine.capture.LogSource;
import io.freshet.engine.capture.UpstreamTable;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.Watermark;
import io.freshet.engine.source.Source;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.schema.TableLayout;
import io.freshet.runtime.Access;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Feed;
import io.freshet.runtime.definition.FeedPlans;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.RowFormat;
import io.freshet.sql.statement.Statement;
import io.freshet.sql.statement.Upstream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** CREATE of sources, and of the tables that a connector fills. */
final class SourceCreation {
    private static final Set<String> TABLE_OPTIONS = Set.of(
            Creation.COMMIT_INTERVAL, TableLayout.FORMAT_VERSION, TableLayout.PARTITIONING, TableLayout.SORTED_BY);

    private final Call call;
    private final Registry registry;
    private final ObjectKind kind;
    private final Statement.CreateRelation statement;
    private final Options options;
    private final Map<String, String> given;
    private final Definition.Header header;

    SourceCreation(Call call, ObjectKind kind, Statement.CreateRelation statement) {
        this.call = call;
        this.kind = kind;
        this.statement = statement;
        registry = new Registry(call);
        options = Creation.optionsOf(kind, statement);
        given = new HashMap<>(statement.options());
        RowFormat format = statement.format();
        if (format != null) {
            given.putAll(format.options());
            format.keyOptions().forEach((name, value) -> given.put("key." + name, value));
            Optional.ofNullable(format.keyEncoding()).ifPresent(encoding -> given.put(SourceSpec.KEY_ENCODE, encoding));
        }
        header = registry.header(kind, statement.name(), given, null);
    }

    /** A statement that names a connector. */
    void create() {
        boolean stored = kind == ObjectKind.TABLE;
        SourceSpec spec = call.deployment()
                .connectors()
                .complete(
                        spec(stored),
                        statement.wildcard() || statement.columns().size() == 0);
        try (Source source = call.deployment().connectors().open(spec)) {
            if (source instanceof LogSource log) {
                createOverLog(spec, log);
                return;
            }
            checkKey(spec, source.isKeyed());
            Watermark watermark = WatermarkOptions.read(options, spec.schema());
            if (!spec.key().isEmpty()) {
                refuseWatermark();
            }
            SourceDefinition.Form form = source.isKeyed() ? SourceDefinition.Form.KEYED : SourceDefinition.Form.ROWS;
            if (!stored && !source.isKeyed()) {
                registry.add(started(header, spec, source, watermark, form));
                return;
            }
            TableLayout layout = TableLayout.parse(options, spec.schema());
            call.maintenance().requireMaintainer();
            SourceDefinition own = started(ownHeader(), spec, source, watermark, form);
            addTable(FeedPlans.of(own), own.id(), own.start(), new Feed(kind, own, null), layout);
        }
    }

    private SourceSpec spec(boolean stored) {
        RowFormat format = statement.format();
        return new SourceSpec(
                header.name(),
                statement.columns(),
                Maps.filterKeys(
                        given,
                        name -> !WatermarkOptions.NAMES.contains(name) && !(stored && TABLE_OPTIONS.contains(name))),
                format == null ? null : format.format().toUpperCase(Locale.ROOT),
                format == null ? null : format.encoding().toUpperCase(Locale.ROOT),
                statement.keyNames(),
                Lists.transform(
                        statement.includes(),
                        part -> new SourceSpec.Included(part.part(), part.header(), part.type(), part.alias())),
                call.deployment().settings().deployment());
    }

    private void checkKey(SourceSpec spec, boolean keyed) {
        if (keyed && spec.key().isEmpty()) {
            throw invalid("FORMAT " + spec.format() + " needs a PRIMARY KEY");
        }
        if (!keyed && kind == ObjectKind.SOURCE && !spec.key().isEmpty()) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    title()
                            + " only appends rows, so it cannot have a PRIMARY KEY; CREATE TABLE keeps the last row of each key");
        }
        for (String name : spec.key()) {
            if (spec.schema().indexOf(name) < 0) {
                throw invalid("the PRIMARY KEY names column \"" + name + "\", which does not exist"
                        + Spelling.hint(name, spec.schema().names()));
            }
        }
    }

    private void refuseWatermark() {
        if (!Collections.disjoint(given.keySet(), WatermarkOptions.NAMES)) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "the rows of " + title() + " change by key, so it cannot have a WATERMARK");
        }
    }

    private void createOverLog(SourceSpec spec, LogSource log) {
        refuseWatermark();
        String table = log.table().orElse(null);
        if (table == null && (kind == ObjectKind.TABLE || statement.columns().size() > 0)) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION, title() + " has columns, so it needs the option \"table.name\"");
        }
        Capture capture = table == null ? null : capture(log, table);
        new Captures(call).requireUnclaimed(call.names().definitions(), log);
        SourceDefinition source =
                started(table == null ? header : ownHeader(), spec, log, null, SourceDefinition.Form.LOG);
        try {
            if (capture == null) {
                registry.add(source);
            } else {
                addCapture(source, log, capture, new Feed(kind, source, capture));
            }
        } catch (RuntimeException e) {
            if (call.deployment()
                    .control()
                    .latest()
                    .definitions()
                    .byId(source.id())
                    .isEmpty()) {
                new Captures(call).release(source);
            }
            throw e;
        }
    }

    /** {@code CREATE TABLE … FROM source TABLE '…'}. */
    void createFrom(Upstream upstream) {
        options.allowOnly(Sets.union(TABLE_OPTIONS, WatermarkOptions.NAMES));
        refuseWatermark();
        if (statement.format() != null || !statement.includes().isEmpty()) {
            throw invalid("a table that follows a database takes neither FORMAT nor INCLUDE");
        }
        Definition found = call.names().require(upstream.source(), ObjectKind.SOURCE, Access.Action.ALTER);
        if (!(found instanceof SourceDefinition source) || source.form() != SourceDefinition.Form.LOG) {
            throw invalid(found.title() + " is not a CDC source for many tables, which is one without \"table.name\"");
        }
        if (source.header().paused()) {
            throw invalid(source.title() + " is paused");
        }
        try (LogSource log = (LogSource) call.deployment().connectors().open(source.spec())) {
            Capture capture = capture(log, upstream.table());
            addCapture(source, log, capture, new Feed(kind, null, capture));
        }
    }

    private Capture capture(LogSource log, String name) {
        UpstreamTable table = log.describe(name);
        Schema declared = statement.columns();
        List<Field> columns = new ArrayList<>();
        declared.fields().forEach(field -> Captures.requireFit(table, field));
        if (statement.wildcard() || declared.size() == 0) {
            table.columns()
                    .forEach(column -> columns.add(
                            declared.indexOf(column.name()) < 0
                                    ? new Field(column.name(), column.type())
                                    : declared.field(declared.indexOf(column.name()))));
        } else {
            columns.addAll(declared.fields());
        }
        Schema schema = new Schema(columns);
        boolean sameKey = statement.keyNames().isEmpty()
                || Set.copyOf(statement.keyNames()).equals(Set.copyOf(table.key()));
        if (!sameKey || !schema.names().containsAll(table.key())) {
            throw invalid("it must have the PRIMARY KEY of upstream table %s, which is (%s)"
                    .formatted(table.name(), String.join(", ", table.key())));
        }
        TableLayout.parse(options, schema);
        call.maintenance().requireMaintainer();
        return new Capture(UUID.randomUUID().toString(), table, schema, log.evolves());
    }

    private void addCapture(SourceDefinition source, LogSource log, Capture capture, Feed feed) {
        log.admit(capture.table());
        try {
            Plan plan = FeedPlans.of(source.id(), capture, kind, header.name());
            addTable(
                    plan,
                    source.id(),
                    LogSource.startOf(capture.id()),
                    feed,
                    TableLayout.parse(options, plan.schema()));
        } catch (RuntimeException e) {
            new Captures(call).dismiss(source, capture);
            throw e;
        }
    }

    private Definition.Header ownHeader() {
        return header.withId(UUID.randomUUID().toString());
    }

    private static SourceDefinition started(
            Definition.Header named,
            SourceSpec spec,
            Source source,
            @Nullable Watermark watermark,
            SourceDefinition.Form form) {
        String start = source.start();
        Map<String, String> pinned = new HashMap<>(spec.options());
        pinned.putAll(source.pinnedOptions());
        return new SourceDefinition(named, spec.withOptions(pinned), start, watermark, form);
    }

    private void addTable(Plan plan, String sourceId, String start, Feed feed, TableLayout layout) {
        ViewDefinition table = new ViewDefinition(
                header,
                header.id(),
                plan,
                Map.of(sourceId, start),
                new TablePlace(null, header.schema(), header.name()),
                Creation.commitSeconds(options),
                null,
                Map.copyOf(Maps.filterKeys(given, TABLE_OPTIONS::contains)),
                Map.of(),
                feed);
        registry.addWithTable(table, table.columns(), null, layout);
        registry.awaitCaughtUp(table, true);
    }

    private String title() {
        return kind.noun() + " \"" + header.name() + "\"";
    }

    private FreshetException invalid(String reason) {
        return new FreshetException(ErrorCode.INVALID_STATEMENT, "cannot create " + title() + ": " + reason);
    }
}
