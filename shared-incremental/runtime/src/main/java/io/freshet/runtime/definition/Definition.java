package io.freshet.runtime.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.google.common.collect.Streams;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Json;
import io.freshet.engine.capture.Capture;
import io.freshet.engine.capture.LogSource;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.Watermark;
import io.freshet.engine.source.KeyedChanges;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.runtime.secret.Sealed;
import io.freshet.sql.Dialect;
import io.freshet.sql.StoredText;
import io.freshet.sql.statement.ObjectKind;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something that a CREATE has made. Its id is permanent: one made anew under the same name has another. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "definition")
public sealed interface Definition
        permits Definition.Relation,
                Definition.Located,
                Definition.Computed,
                Definition.Expanded,
                Definition.ConnectionDefinition,
                Secret {
    Header header();

    ObjectKind kind();

    default String id() {
        return header().id();
    }

    /** The ids of what must not be dropped before this is. */
    default List<String> dependencies() {
        Stream<String> secrets = header().options().values().stream().flatMap(value -> Sealed.secretId(value).stream());
        return Streams.concat(ownDependencies(), header().uses().stream(), secrets)
                .distinct()
                .toList();
    }

    /** Those of them that its header does not list. */
    default Stream<String> ownDependencies() {
        return Stream.empty();
    }

    /** Whether it would stop working if this dependency were renamed. */
    default boolean needsNameOf(String dependencyId) {
        return false;
    }

    /** The same under another name. A table that goes by its name is then in the middle of a move. */
    Definition named(Header newHeader);

    /** The kind and name, as messages give them. */
    default String title() {
        return kind().noun() + " \"" + header().name() + "\"";
    }

    /**
     * What all definitions have.
     *
     * @param sql the statement, with its secrets left out
     * @param uses the ids of what its text names, and no plan of its own reads
     * @param options the WITH clause in force, with its passwords {@link Sealed}
     */
    record Header(
            String id,
            String schema,
            String name,
            String sql,
            Wording wording,
            List<String> uses,
            Map<String, String> options,
            boolean paused) {
        public Header(String id, String schema, String name, String sql, Wording wording, List<String> uses) {
            this(id, schema, name, sql, wording, uses, Map.of(), false);
        }

        public Header using(List<String> ids) {
            return new Header(id, schema, name, sql, wording, ids, options, paused);
        }

        public Header withId(String newId) {
            return new Header(newId, schema, name, sql, wording, uses, options, paused);
        }

        public Header named(String newSchema, String newName) {
            return new Header(id, newSchema, newName, sql, wording, uses, options, paused);
        }

        public Header withPaused(boolean pause) {
            return new Header(id, schema, name, sql, wording, uses, options, pause);
        }

        @Override
        public String toString() {
            return schema + "." + name + " (" + id + ")";
        }
    }

    /** What is needed to read a statement again: its dialect, its default schema, and its names for the catalog. */
    record Wording(Dialect dialect, String catalog, String schema, Set<String> catalogNames) {
        static final Wording NONE = new Wording(Dialect.POSTGRES, "", "", Set.of());
    }

    /** What a query can read. */
    sealed interface Relation extends Definition {
        Schema columns();

        /** Columns on which no two rows agree, if any are known. */
        @Nullable
        List<Integer> key();

        /** The watermark that it declares. */
        default @Nullable Watermark watermark() {
            return null;
        }

        /** Whether it never loses a row. */
        boolean appendOnly();
    }

    /** What has its rows in an Iceberg table. */
    sealed interface Located extends Definition {
        TablePlace place();
    }

    /** What has an Iceberg table that Freshet writes. */
    sealed interface Stored extends Located {}

    /** A relation whose Iceberg table goes by its name. */
    sealed interface Owner extends Relation, Stored {
        Owner named(Header newHeader, TablePlace newPlace);

        @Override
        default Definition named(Header newHeader) {
            return named(newHeader, new TablePlace(place().catalog(), newHeader.schema(), newHeader.name(), place()));
        }
    }

    /** A query whose result is kept in an Iceberg table. */
    sealed interface Maintained extends Computed, Stored {
        Maintained replanned(Plan newPlan, String newRevision);
    }

    /** A query that is kept up to date. */
    sealed interface Computed extends Definition permits Maintained, Queued {
        Plan plan();

        /** Names the plan, so that state is never used with another than the one that made it. */
        String revision();

        /** The time between commits; absent for every checkpoint. */
        @Nullable
        Long commitSeconds();

        /** By source id, where its reading begins. */
        Map<String, String> starts();

        default List<String> inputs() {
            return plan().scans().stream()
                    .map(PlanNode.Scan::relationId)
                    .distinct()
                    .toList();
        }
    }

    /**
     * A source.
     *
     * @param start the position that its options named when it was created
     */
    record SourceDefinition(
            Header header,
            SourceSpec spec,
            String start,
            @Nullable Watermark watermark,
            Form form) implements Relation {
        /** What its readers give. Only a table that it feeds reads any but plain rows. */
        public enum Form {
            ROWS,
            KEYED,
            LOG
        }

        public SourceDefinition(Header header, SourceSpec spec, String start, @Nullable Watermark watermark) {
            this(header, spec, start, watermark, Form.ROWS);
        }

        @Override
        public SourceDefinition named(Header newHeader) {
            return new SourceDefinition(newHeader, spec.withName(newHeader.name()), start, watermark, form);
        }

        /** Refuses a source that only its tables can read. */
        public void requireRows() {
            if (form == Form.LOG) {
                throw new FreshetException(
                        ErrorCode.INVALID_STATEMENT,
                        "%s has no rows of its own; read one of its tables with CREATE TABLE t (*) FROM %s TABLE 'schema.table'"
                                .formatted(title(), header.name()));
            }
        }

        public SourceDefinition withSpec(SourceSpec newSpec) {
            return new SourceDefinition(header, newSpec, start, watermark, form);
        }

        @Override
        public boolean appendOnly() {
            return true;
        }

        @Override
        public ObjectKind kind() {
            return ObjectKind.SOURCE;
        }

        @Override
        public Schema columns() {
            return form == Form.KEYED ? KeyedChanges.schema(spec.schema()) : spec.schema();
        }

        @Override
        public @Nullable List<Integer> key() {
            return null;
        }
    }

    /**
     * A table that DML changes.
     *
     * @param icebergEngine whether a query can stream into it
     * @param commitSeconds the time between the commits of such a stream
     */
    record TableDefinition(
            Header header,
            Schema columns,
            @Nullable List<Integer> key,
            TablePlace place,
            boolean icebergEngine,
            @Nullable String connectionId,
            @Nullable Long commitSeconds,
            @Nullable Watermark watermark,
            boolean appendOnly)
            implements Owner {
        @Override
        public TableDefinition named(Header newHeader, TablePlace newPlace) {
            return new TableDefinition(
                    newHeader,
                    columns,
                    key,
                    newPlace,
                    icebergEngine,
                    connectionId,
                    commitSeconds,
                    watermark,
                    appendOnly);
        }

        @Override
        public ObjectKind kind() {
            return ObjectKind.TABLE;
        }

        @Override
        public Stream<String> ownDependencies() {
            return Stream.ofNullable(connectionId);
        }
    }

    /**
     * A table of the catalog that no CREATE of ours has made, with the columns that it had when a query was planned. It is
     * found by its place at each read, and is kept among the definitions for as long as one of them reads it.
     */
    record ForeignTable(Header header, Schema columns, TablePlace place) implements Relation, Located {
        @Override
        public Definition named(Header newHeader) {
            return new ForeignTable(newHeader, columns, place);
        }

        public static ForeignTable of(TablePlace place, Schema columns) {
            String id = UUID.nameUUIDFromBytes(
                            Json.write(List.of(place, columns)).getBytes(UTF_8))
                    .toString();
            return new ForeignTable(
                    new Header(id, place.namespace(), place.name(), "", Wording.NONE, List.of()), columns, place);
        }

        @Override
        public boolean appendOnly() {
            return false;
        }

        @Override
        public ObjectKind kind() {
            return ObjectKind.TABLE;
        }

        @Override
        public @Nullable List<Integer> key() {
            return null;
        }
    }

    /**
     * A materialized view, or a table that a connector fills.
     *
     * @param options its WITH clause
     * @param notes what the host that made it keeps with it
     * @param feed absent for a materialized view
     */
    record ViewDefinition(
            Header header,
            String revision,
            Plan plan,
            Map<String, String> starts,
            TablePlace place,
            @Nullable Long commitSeconds,
            @Nullable Long maxStalenessMillis,
            Map<String, String> options,
            Map<String, String> notes,
            @Nullable Feed feed)
            implements Owner, Maintained {
        public ViewDefinition(
                Header header,
                String revision,
                Plan plan,
                Map<String, String> starts,
                TablePlace place,
                @Nullable Long commitSeconds,
                @Nullable Long maxStalenessMillis,
                Map<String, String> options,
                Map<String, String> notes) {
            this(header, revision, plan, starts, place, commitSeconds, maxStalenessMillis, options, notes, null);
        }

        @Override
        public ViewDefinition replanned(Plan newPlan, String newRevision) {
            return new ViewDefinition(
                    header,
                    newRevision,
                    newPlan,
                    starts,
                    place,
                    commitSeconds,
                    maxStalenessMillis,
                    options,
                    notes,
                    feed);
        }

        @Override
        public ViewDefinition named(Header newHeader, TablePlace newPlace) {
            return new ViewDefinition(
                    newHeader,
                    revision,
                    plan,
                    starts,
                    newPlace,
                    commitSeconds,
                    maxStalenessMillis,
                    options,
                    notes,
                    feed == null ? null : feed.named(newHeader));
        }

        public ViewDefinition withNotes(Map<String, String> newNotes) {
            return new ViewDefinition(
                    header, revision, plan, starts, place, commitSeconds, maxStalenessMillis, options, newNotes, feed);
        }

        public ViewDefinition withFeed(Feed newFeed) {
            return new ViewDefinition(
                    header, revision, plan, starts, place, commitSeconds, maxStalenessMillis, options, notes, newFeed);
        }

        /** The source that it alone reads. */
        public Optional<SourceDefinition> ownSource() {
            return Optional.ofNullable(feed).map(Feed::source);
        }

        public Optional<Capture> capture() {
            return Optional.ofNullable(feed).map(Feed::capture);
        }

        /** The same table with the plan of another capture. Its state is kept if the capture's id is. */
        public ViewDefinition capturing(Capture newCapture) {
            String sourceId = inputs().get(0);
            return new ViewDefinition(
                    header,
                    capture().orElseThrow().id().equals(newCapture.id()) ? revision : newCapture.id(),
                    FeedPlans.of(sourceId, newCapture, kind(), header.name()),
                    Map.of(sourceId, LogSource.startOf(newCapture.id())),
                    place,
                    commitSeconds,
                    maxStalenessMillis,
                    options,
                    notes,
                    Objects.requireNonNull(feed).withCapture(newCapture));
        }

        @Override
        public ObjectKind kind() {
            return feed == null ? ObjectKind.MATERIALIZED_VIEW : feed.kind();
        }

        @Override
        public Schema columns() {
            return plan.schema();
        }

        @Override
        public @Nullable List<Integer> key() {
            return plan.key();
        }

        @Override
        public boolean appendOnly() {
            return plan.appendOnly();
        }

        @Override
        public Stream<String> ownDependencies() {
            return inputs().stream();
        }
    }

    /**
     * A sink.
     *
     * @param history whether its rows are changes, which the table only collects
     * @param appends whether it leaves the rows that its table had before, whoever wrote them
     * @param tableId the table that it fills, if it is a streaming INSERT
     */
    record SinkDefinition(
            Header header,
            String revision,
            Plan plan,
            Map<String, String> starts,
            TablePlace place,
            @Nullable Long commitSeconds,
            boolean history,
            boolean appends,
            @Nullable String tableId,
            @Nullable String connectionId)
            implements Maintained {
        @Override
        public Definition named(Header newHeader) {
            return new SinkDefinition(
                    newHeader, revision, plan, starts, place, commitSeconds, history, appends, tableId, connectionId);
        }

        @Override
        public Maintained replanned(Plan newPlan, String newRevision) {
            return new SinkDefinition(
                    header,
                    newRevision,
                    newPlan,
                    starts,
                    place,
                    commitSeconds,
                    history,
                    appends,
                    tableId,
                    connectionId);
        }

        @Override
        public boolean needsNameOf(String dependencyId) {
            return dependencyId.equals(tableId);
        }

        @Override
        public ObjectKind kind() {
            return ObjectKind.SINK;
        }

        @Override
        public Stream<String> ownDependencies() {
            return Stream.of(inputs().stream(), Stream.ofNullable(tableId), Stream.ofNullable(connectionId))
                    .flatMap(ids -> ids);
        }
    }

    /** A source that follows an Iceberg table, in any catalog. It is found by its place at each read. */
    record IcebergSource(
            Header header,
            Schema columns,
            TablePlace place,
            @Nullable String connectionId,
            @Nullable Watermark watermark)
            implements Relation, Located {
        @Override
        public Definition named(Header newHeader) {
            return new IcebergSource(newHeader, columns, place, connectionId, watermark);
        }

        @Override
        public ObjectKind kind() {
            return ObjectKind.SOURCE;
        }

        @Override
        public boolean appendOnly() {
            return false;
        }

        @Override
        public @Nullable List<Integer> key() {
            return null;
        }

        @Override
        public Stream<String> ownDependencies() {
            return Stream.ofNullable(connectionId);
        }
    }

    /** SQL that is kept as text, and expanded wherever it is used. */
    sealed interface Expanded extends Definition {
        String text();

        String timeZone();

        default StoredText stored() {
            return new StoredText(
                    text(), header().wording().dialect(), header().wording().schema(), ZoneId.of(timeZone()));
        }

        @Override
        default boolean needsNameOf(String dependencyId) {
            return true;
        }
    }

    /** A view that stores no rows. */
    record PlainView(Header header, String text, String timeZone, Schema columns) implements Expanded {
        @Override
        public ObjectKind kind() {
            return ObjectKind.VIEW;
        }

        @Override
        public Definition named(Header newHeader) {
            return new PlainView(newHeader, text, timeZone, columns);
        }
    }

    /** A function whose body is SQL. */
    record SqlFunction(Header header, String text, String timeZone, List<Field> parameters, Type result)
            implements Expanded {
        @Override
        public ObjectKind kind() {
            return ObjectKind.FUNCTION;
        }

        @Override
        public Definition named(Header newHeader) {
            return new SqlFunction(newHeader, text, timeZone, parameters, result);
        }
    }

    /** A named Iceberg catalog. */
    record ConnectionDefinition(Header header, CatalogSpec catalog) implements Definition {
        @Override
        public Definition named(Header newHeader) {
            return new ConnectionDefinition(newHeader, catalog);
        }

        @Override
        public ObjectKind kind() {
            return ObjectKind.CONNECTION;
        }
    }
}
