package io.freshet.runtime.definition;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.google.common.collect.Streams;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.Watermark;
import io.freshet.engine.type.Schema;
import io.freshet.runtime.secret.Sealed;
import io.freshet.sql.Dialect;
import io.freshet.sql.StoredText;
import io.freshet.sql.statement.ObjectKind;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something that a CREATE has made. Its id is permanent: one made anew under the same name has another. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "definition")
public sealed interface Definition
        permits Definition.Relation,
                Definition.Located,
                Definition.Computed,
                Definition.Expanded,
                ConnectionDefinition,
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
    sealed interface Relation extends Definition permits SourceDefinition, ForeignTable, IcebergSource, Owner {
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
    sealed interface Located extends Definition permits Stored, ForeignTable, IcebergSource {
        TablePlace place();
    }

    /** What has an Iceberg table that Freshet writes. */
    sealed interface Stored extends Located {}

    /** A relation whose Iceberg table goes by its name. */
    sealed interface Owner extends Relation, Stored permits TableDefinition, ViewDefinition {
        Owner named(Header newHeader, TablePlace newPlace);

        @Override
        default Definition named(Header newHeader) {
            return named(newHeader, new TablePlace(place().catalog(), newHeader.schema(), newHeader.name(), place()));
        }
    }

    /** A query whose result is kept in an Iceberg table. */
    sealed interface Maintained extends Computed, Stored permits ViewDefinition, SinkDefinition {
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

    /** SQL that is kept as text, and expanded wherever it is used. */
    sealed interface Expanded extends Definition permits PlainView, SqlFunction {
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
}
