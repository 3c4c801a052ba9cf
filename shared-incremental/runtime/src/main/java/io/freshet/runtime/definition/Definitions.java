package io.freshet.runtime.definition;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.catalog.CatalogSpec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that a deployment defines.
 *
 * @param all each after those that it depends on
 * @param unowned tables in the middle of a CREATE or DROP, which must not outlive a failed one
 */
public record Definitions(List<Definition> all, List<Unowned> unowned) {
    public static final Definitions NONE = new Definitions(List.of(), List.of());

    /** A table that was, or was to be, the one of the definition with this id. */
    public record Unowned(String id, TablePlace place, long sinceMillis) {}

    /** Those that a CREATE has made. */
    public Stream<Definition> named() {
        return all.stream().filter(definition -> !(definition instanceof ForeignTable));
    }

    public void requireFree(String schema, String name) {
        find(schema, name).ifPresent(taken -> {
            throw new FreshetException(ErrorCode.ALREADY_EXISTS, taken.title() + " already exists");
        });
    }

    public Optional<Definition> find(String schema, String name) {
        return named().filter(definition -> definition.header().schema().equals(schema)
                        && definition.header().name().equals(name))
                .findFirst();
    }

    /** It also finds the source that a table has to itself. */
    public Optional<Definition> byId(String id) {
        return withOwnSources().filter(definition -> definition.id().equals(id)).findFirst();
    }

    private Stream<Definition> withOwnSources() {
        return Stream.concat(
                all.stream(),
                all.stream()
                        .flatMap(definition -> definition instanceof ViewDefinition table
                                ? table.ownSource().stream()
                                : Stream.empty()));
    }

    /** The sources that read a database's log, shared or not. */
    public List<SourceDefinition> logs() {
        return withOwnSources()
                .filter(SourceDefinition.class::isInstance)
                .map(SourceDefinition.class::cast)
                .filter(source -> source.form() == SourceDefinition.Form.LOG)
                .toList();
    }

    /** The tables that such a source fills. */
    public List<ViewDefinition> capturesOf(String sourceId) {
        return ofType(ViewDefinition.class).stream()
                .filter(table -> table.capture().isPresent() && table.inputs().contains(sourceId))
                .toList();
    }

    /** The definition with this id, which a statement has already found by name. */
    public Definition require(String id) {
        return byId(id).orElseThrow(() -> new FreshetException(
                ErrorCode.NOT_FOUND, "something that this statement needs was dropped while it ran"));
    }

    public <T extends Definition> List<T> ofType(Class<T> type) {
        return all.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** The sink that streams into a table. */
    public Optional<SinkDefinition> streamInto(String tableId) {
        return ofType(SinkDefinition.class).stream()
                .filter(sink -> tableId.equals(sink.tableId()))
                .findFirst();
    }

    /** The first definition of a kind whose table is at a place, given the deployment's own catalog. */
    public <T extends Definition.Located> Optional<T> at(TablePlace place, CatalogSpec own, Class<T> type) {
        return ofType(type).stream()
                .filter(table -> table.place().sameTable(place, own))
                .findFirst();
    }

    /** The sinks that write a table that a query can read. */
    public List<Definition.Computed> sinksInto(String tableId) {
        TablePlace place = byId(tableId).orElse(null) instanceof Definition.Located table ? table.place() : null;
        return ofType(Definition.Computed.class).stream()
                .filter(job -> (job instanceof SinkDefinition sink
                                && sink.place().equals(place))
                        || (job instanceof TableSink into && into.tableId().equals(tableId)))
                .toList();
    }

    /** What depends on a definition, directly or not, each after what it depends on. */
    public List<Definition> dependents(String id) {
        Set<String> ids = new HashSet<>(Set.of(id));
        List<Definition> dependents = new ArrayList<>();
        for (Definition definition : all) {
            if (!Collections.disjoint(definition.dependencies(), ids)) {
                ids.add(definition.id());
                dependents.add(definition);
            }
        }
        return dependents;
    }

    /** These ids and those of all whose changes reach them; with {@code throughStreams}, by way of sinks too. */
    public Set<String> upstream(Collection<String> ids, boolean throughStreams) {
        Set<String> found = new LinkedHashSet<>();
        Deque<String> pending = new ArrayDeque<>(ids);
        while (!pending.isEmpty()) {
            String id = pending.pop();
            if (found.add(id)) {
                if (byId(id).orElse(null) instanceof Definition.Computed computed) {
                    pending.addAll(computed.inputs());
                } else if (throughStreams) {
                    sinksInto(id).forEach(sink -> pending.add(sink.id()));
                }
            }
        }
        return found;
    }

    /** Adds a definition, with those of the given tables that it reads. All else that it depends on must be here. */
    public Definitions with(Definition definition, List<ForeignTable> tables) {
        Definitions result = of(Stream.of(all, tables, List.of(definition))
                .<Definition>flatMap(List::stream)
                .distinct()
                .toList());
        definition.dependencies().forEach(result::require);
        return result;
    }

    /** Puts a definition in the place of the one with its id, in the manner of {@link #with}. */
    public Definitions replacing(Definition definition, List<ForeignTable> tables) {
        List<Definition> dependents = dependents(definition.id());
        List<Definition> others = all.stream()
                .filter(other -> !other.id().equals(definition.id()) && !dependents.contains(other))
                .toList();
        Definitions result = of(Stream.of(others, tables, List.of(definition), dependents)
                .<Definition>flatMap(List::stream)
                .distinct()
                .toList());
        definition.dependencies().forEach(result::require);
        return result;
    }

    public Definitions without(String id) {
        return of(all.stream().filter(definition -> !definition.id().equals(id)).toList());
    }

    /** These definitions, less the foreign tables that none of them reads. */
    private Definitions of(List<Definition> definitions) {
        Set<String> read = definitions.stream()
                .flatMap(definition -> definition.dependencies().stream())
                .collect(Collectors.toSet());
        return new Definitions(
                definitions.stream()
                        .filter(definition -> !(definition instanceof ForeignTable) || read.contains(definition.id()))
                        .toList(),
                unowned);
    }

    public Definitions withUnowned(Unowned table) {
        return new Definitions(
                all,
                Stream.concat(withoutUnowned(table.id()).unowned.stream(), Stream.of(table))
                        .toList());
    }

    public Definitions withoutUnowned(String id) {
        return new Definitions(
                all, unowned.stream().filter(table -> !table.id().equals(id)).toList());
    }
}
