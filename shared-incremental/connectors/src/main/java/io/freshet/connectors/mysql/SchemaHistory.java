package io.freshet.connectors.mysql;

import io.freshet.connectors.cdc.ChangeSink;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The layouts of the followed tables, kept in step with the log. A table enters at a place where its layout was looked up
 * under a lock, and from there on each logged statement is applied to it. So a row is read with the columns that it was
 * written with, however far the server has moved on.
 */
final class SchemaHistory {
    private final Server server;
    private final Map<TableName, Followed> tables = new LinkedHashMap<>();
    private final Map<TableName, Sighting> sightings = new HashMap<>();

    private record Sighting(Layout layout, Place place) {}

    SchemaHistory(Server server, List<Layout> layouts) {
        this.server = server;
        layouts.forEach(layout -> tables.put(layout.name(), new Followed(layout)));
    }

    List<Layout> layouts() {
        return tables.values().stream().map(Followed::layout).toList();
    }

    Optional<Followed> find(TableName name) {
        return Optional.ofNullable(tables.get(server.canonical(name)));
    }

    /** Notes a table's layout as of a place that the log has yet to be read past. */
    void sighted(Layout layout, Place place) {
        sightings.putIfAbsent(layout.name(), new Sighting(layout, place));
    }

    /** Takes in the layouts that were sighted up to this place, which lies between two transactions. */
    void reached(Place place) {
        sightings.values().removeIf(sighting -> {
            boolean due = !place.isBefore(sighting.place());
            if (due) {
                tables.put(sighting.layout().name(), new Followed(sighting.layout()));
            }
            return due;
        });
    }

    void lose(TableName name, String reason, ChangeSink sink) throws IOException {
        tables.remove(name);
        sink.broken(name.toString(), reason);
    }

    /** Applies a statement that the log holds as text. */
    void apply(String sql, String database, ChangeSink sink) throws IOException {
        if (tables.isEmpty()) {
            return;
        }
        Words words = new Words(sql);
        if (words.accept("set", "statement")) {
            while (!words.atEnd() && !words.accept("for")) {
                words.take();
            }
        }
        if (words.accept("alter")) {
            alter(words, database, sink);
        } else if (words.accept("truncate")) {
            words.accept("table");
            Optional<Followed> table = find(TableName.read(words, database));
            if (table.isPresent()) {
                sink.truncate(table.get().table().identity());
            }
        } else if (words.accept("drop", "database")
                || words.accept("drop", "schema")
                || words.accept("create", "or", "replace", "database")) {
            words.accept("if", "exists");
            String dropped = server.canonical(new TableName(words.take(), "")).database();
            loseAll(name -> name.database().equals(dropped), "its database has been dropped", sink);
        } else if (words.accept("drop", "index")) {
            words.accept("if", "exists");
            if (words.takeLowerCase().equals("primary") && words.accept("on")) {
                loseAll(
                        server.canonical(TableName.read(words, database))::equals,
                        "its primary key has been dropped",
                        sink);
            }
        } else if (words.accept("drop") || words.accept("create", "or", "replace")) {
            loseAll(tablesOf(words, database)::contains, "it has been dropped", sink);
        } else if (words.accept("rename")) {
            loseAll(tablesOf(words, database)::contains, "it has been renamed", sink);
        } else if (words.atAny("insert", "replace", "update", "delete", "load", "with")) {
            loseAll(
                    name -> words.mentions(name.table())
                            && (database.equalsIgnoreCase(name.database()) || words.mentions(name.database())),
                    "a change to it was logged as a statement; set binlog_format = ROW in every session",
                    sink);
        }
    }

    private void alter(Words words, String database, ChangeSink sink) throws IOException {
        words.accept("online");
        boolean ignore = words.accept("ignore");
        if (!words.accept("table")) {
            return;
        }
        words.accept("if", "exists");
        Followed table = find(TableName.read(words, database)).orElse(null);
        if (words.contains("exchange", "partition") || words.contains("convert", "table")) {
            loseAll(name -> words.mentions(name.table()), "its rows have been exchanged with a partition's", sink);
        }
        if (table == null) {
            return;
        }
        TableName name = table.layout().name();
        try {
            if (ignore) {
                throw new UntraceableException("ALTER IGNORE TABLE may have removed rows without logging them");
            }
            server.checkCascades(words);
            Followed altered = new Followed(AlterTable.apply(table.layout(), words, server.isMariaDb()));
            tables.put(name, altered);
            sink.altered(altered.table());
        } catch (UntraceableException e) {
            lose(name, e.reason(), sink);
        }
    }

    /** The first table of each item in {@code TABLE a [TO b], …}; none if the statement is about anything else. */
    private Set<TableName> tablesOf(Words words, String database) {
        if (!words.acceptAny("table", "tables")) {
            return Set.of();
        }
        words.accept("if", "exists");
        return words.items().stream()
                .map(item -> server.canonical(TableName.read(item, database)))
                .collect(Collectors.toSet());
    }

    private void loseAll(Predicate<TableName> affected, String reason, ChangeSink sink) throws IOException {
        for (TableName name : tables.keySet().stream().filter(affected).toList()) {
            lose(name, reason, sink);
        }
    }
}
