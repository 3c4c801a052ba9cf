package io.freshet.runtime.session;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.iceberg.schema.IcebergTypes;
import io.freshet.runtime.Access;
import io.freshet.runtime.SessionContext;
import io.freshet.runtime.definition.ConnectionDefinition;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.ForeignTable;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.deployment.Tables;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds what one statement names, with the errors that all statements share: the definitions as they were when it began, and
 * the other tables of the catalog.
 */
final class Names {
    private final Definitions definitions;
    private final Tables tables;
    private final Set<Definition> used = new LinkedHashSet<>();
    private final SessionContext context;
    private final Map<String, ForeignTable> foreign = new HashMap<>();

    Names(Definitions definitions, Tables tables, SessionContext context) {
        this.definitions = definitions;
        this.tables = tables;
        this.context = context;
    }

    Definitions definitions() {
        return definitions;
    }

    /** The definitions that the user has made and may see. */
    Stream<Definition> visible() {
        return definitions
                .named()
                .filter(found -> context.access()
                        .isVisible(found.header().schema(), found.header().name()));
    }

    String schemaOf(Name name) {
        return name.schemaOr(context.schema());
    }

    Optional<Definition> find(Name name) {
        return definitions.find(schemaOf(name), name.name());
    }

    /** The same, for a name in a query, which is noted as used. */
    Optional<Definition> use(Name name, Class<? extends Definition> type) {
        Optional<Definition> found =
                (type == Definition.Relation.class ? findAny(name) : find(name)).filter(type::isInstance);
        found.filter(definition -> !(definition instanceof ForeignTable)).ifPresent(used::add);
        return found;
    }

    /** The ids of the definitions of this type that the statement's queries have named. */
    List<String> used(Class<? extends Definition> type) {
        return used.stream().filter(type::isInstance).map(Definition::id).toList();
    }

    /** The definition of this name, or else the catalog's table. */
    Optional<Definition> findAny(Name name) {
        return find(name).or(() -> findForeign(new TablePlace(null, schemaOf(name), name.name())));
    }

    private Optional<ForeignTable> findForeign(TablePlace place) {
        if (place.namespace().equals(ControlTable.NAMESPACE)) {
            return Optional.empty();
        }
        Optional<ForeignTable> found = foreign.values().stream()
                .filter(table -> table.place().equals(place))
                .findFirst()
                .or(() -> tables.find(place)
                        .map(table -> ForeignTable.of(place, IcebergTypes.fromIceberg(table.schema()))));
        found.ifPresent(table -> foreign.put(table.id(), table));
        return found;
    }

    /** What the statement has already found by name. */
    Definition byId(String id) {
        Definition table = foreign.get(id);
        return table != null ? table : definitions.require(id);
    }

    /** The catalog's other tables that a definition reads. */
    List<ForeignTable> foreignInputs(Definition definition) {
        return definition.dependencies().stream()
                .flatMap(id -> Stream.ofNullable(foreign.get(id)))
                .toList();
    }

    /** What has this name, which a message calls by {@code noun} if it is missing. */
    Definition require(Name name, String noun) {
        String schema = schemaOf(name);
        if (schema.equals(SystemTable.SCHEMA)) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT, "the tables of schema \"system\" can only be queried");
        }
        return findAny(name).orElseThrow(() -> {
            List<String> others = visible()
                    .map(Definition::header)
                    .filter(header -> header.schema().equals(schema))
                    .map(Definition.Header::name)
                    .toList();
            return new FreshetException(
                    ErrorCode.NOT_FOUND,
                    noun + " \"" + name + "\" does not exist" + Spelling.hint(name.name(), others));
        });
    }

    /** The object of this name and kind, on which the user may do this. */
    Definition require(Name name, ObjectKind kind, Access.Action action) {
        context.access().check(action, kind, schemaOf(name), name.name());
        Definition definition = require(name, kind.noun());
        if (definition.kind() != kind) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "\"" + name.name() + "\" is a " + definition.kind().noun() + ", not a " + kind.noun());
        }
        return definition;
    }

    /** The same, for what can be done only to objects that a CREATE of Freshet's has made. */
    Definition requireDefined(Name name, ObjectKind kind, Access.Action action) {
        Definition definition = require(name, kind, action);
        if (definition instanceof ForeignTable) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    definition.title()
                            + " is an Iceberg table that Freshet does not define; use Trino or Spark for this");
        }
        return definition;
    }

    ConnectionDefinition connection(Name name) {
        return (ConnectionDefinition) require(name, ObjectKind.CONNECTION, Access.Action.SHOW);
    }
}
