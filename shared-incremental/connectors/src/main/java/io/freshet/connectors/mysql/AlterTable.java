package io.freshet.connectors.mysql;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Works out a table's layout after an ALTER TABLE. Clauses that leave the columns and the rows alone are passed over. */
final class AlterTable {
    private final Layout before;
    private final boolean mariaDb;
    private final List<MysqlColumn> columns;

    /** For each column, the position that it had before, or -1 if it is new. */
    private final List<Integer> origins;

    private final List<Runnable> placements = new ArrayList<>();
    private List<String> key;
    private String charset;

    private AlterTable(Layout before, boolean mariaDb) {
        this.before = before;
        this.mariaDb = mariaDb;
        columns = new ArrayList<>(before.columns());
        origins = new ArrayList<>(IntStream.range(0, columns.size()).boxed().toList());
        key = before.key();
        charset = before.charset();
    }

    /**
     * Applies the clauses that follow the table's name.
     *
     * @throws UntraceableException if they change rows or values, of which the log says nothing
     */
    static Layout apply(Layout before, Words clauses, boolean mariaDb) {
        if (clauses.accept("wait")) {
            clauses.take();
        }
        clauses.accept("nowait");
        AlterTable alteration = new AlterTable(before, mariaDb);
        clauses.items().forEach(alteration::clause);
        // The server drops and renames first, and knows the table's new character set before it reads any column.
        alteration.placements.forEach(Runnable::run);
        alteration.checkValues();
        return new Layout(before.name(), List.copyOf(alteration.columns), alteration.key, alteration.charset);
    }

    private void clause(Words clause) {
        if (Stream.of("drop", "truncate", "exchange", "convert", "discard", "import")
                        .anyMatch(verb -> clause.at(verb, "partition") || clause.at(verb, "tablespace"))
                || clause.at("convert", "table")
                || clause.contains("system", "versioning")) {
            throw new UntraceableException("ALTER TABLE has added or removed rows without logging them");
        }
        if (clause.accept("add")) {
            add(clause);
        } else if (clause.accept("drop")) {
            drop(clause);
        } else if (clause.atAny("change", "modify")) {
            redefine(clause);
        } else if (clause.accept("rename")) {
            rename(clause);
        } else if (clause.accept("convert", "to")) {
            charset = Charsets.clause(clause).orElse(charset);
            columns.replaceAll(column -> column.convertedTo(charset));
        } else if (!clause.atAny("alter", "order", "partition")) {
            for (; !clause.atEnd(); clause.skip()) {
                charset = Charsets.clause(clause).orElse(charset);
            }
        }
    }

    private void add(Words clause) {
        if (Layout.isConstraint(clause)
                || clause.at("partition")
                || clause.at("period", "for")
                || clause.at("vector", "index")) {
            if (clause.contains("primary", "key")) {
                List<String> added = Layout.keyOf(clause);
                placements.add(() -> key = added);
            }
            return;
        }
        clause.accept("column");
        boolean ifAbsent = clause.accept("if", "not", "exists");
        for (Words definition : clause.at("(") ? clause.list() : List.of(clause)) {
            if (!Layout.isConstraint(definition)) {
                placements.add(() -> {
                    ColumnDefinition column = new ColumnDefinition(definition, charset, mariaDb);
                    if (!ifAbsent || !names().contains(column.column().name())) {
                        place(column, -1, columns.size());
                    }
                });
            }
        }
    }

    private void drop(Words clause) {
        if (clause.at("primary", "key") || (Layout.isConstraint(clause) && clause.mentions("primary"))) {
            key = List.of();
        } else if (!Layout.isConstraint(clause) && !clause.at("period", "for")) {
            clause.accept("column");
            origin(clause).ifPresent(origin -> {
                String name = remove(origins.indexOf(origin)).name();
                key = key.stream().filter(part -> !part.equals(name)).toList();
            });
        }
    }

    private void redefine(Words clause) {
        boolean renames = clause.takeLowerCase().equals("change");
        clause.accept("column");
        boolean ifExists = clause.accept("if", "exists");
        String name = (renames ? clause : clause.rest()).takeLowerCase();
        placements.add(() -> {
            int origin = before.names().indexOf(name);
            int position = origins.contains(origin) && origin >= 0 ? origins.indexOf(origin) : names().indexOf(name);
            if (position < 0 && !ifExists) {
                throw unknown(name);
            }
            if (position >= 0) {
                ColumnDefinition definition = new ColumnDefinition(clause, charset, mariaDb);
                if (definition.isGenerated()) {
                    throw new UntraceableException("its generated column \"" + name + "\" has been defined anew");
                }
                remove(position);
                place(definition, origin, position);
            }
        });
    }

    private void rename(Words clause) {
        if (clause.accept("column")) {
            origin(clause).ifPresent(origin -> {
                clause.accept("to");
                int position = origins.indexOf(origin);
                columns.set(position, columns.get(position).named(clause.takeLowerCase()));
            });
        } else if (!clause.atAny("index", "key")) {
            throw new UntraceableException("it has been renamed");
        }
    }

    /** Takes a column's old name, perhaps after IF EXISTS, and gives the position that it had. */
    private Optional<Integer> origin(Words clause) {
        boolean ifExists = clause.accept("if", "exists");
        String name = clause.takeLowerCase();
        Optional<Integer> origin =
                Optional.of(before.names().indexOf(name)).filter(found -> found >= 0 && origins.contains(found));
        if (origin.isEmpty() && !ifExists) {
            throw unknown(name);
        }
        return origin;
    }

    private MysqlColumn remove(int position) {
        origins.remove(position);
        return columns.remove(position);
    }

    private void place(ColumnDefinition definition, int origin, int usualPosition) {
        int position = definition.position(names(), usualPosition);
        columns.add(position, definition.column());
        origins.add(position, origin);
        if (definition.isPrimaryKey()) {
            key = List.of(definition.column().name());
        }
    }

    /** A reader sees for itself that a column is gone or has another type, but not that its values are others. */
    private void checkValues() {
        if (!names().containsAll(key) || key.isEmpty()) {
            throw new UntraceableException("its primary key has been dropped or renamed");
        }
        for (int position = 0; position < columns.size(); position++) {
            MysqlColumn now = columns.get(position);
            int origin = before.names().indexOf(now.name());
            if (origin >= 0 && origin != origins.get(position)) {
                throw new UntraceableException(
                        "its column \"" + now.name() + "\" has been replaced by another of that name");
            }
            MysqlColumn was = origin < 0 ? now : before.columns().get(origin);
            if (was.type().equals(now.type()) && !now.keepsValuesOf(was)) {
                throw new UntraceableException(
                        "its column \"%s\" has changed from %s to %s, which may change its values"
                                .formatted(now.name(), was.spelling(), now.spelling()));
            }
            if (origin < 0 && origins.get(position) >= 0) {
                columns.set(position, now.asFilled());
            }
        }
    }

    private List<String> names() {
        return Lists.transform(columns, MysqlColumn::name);
    }

    private static UntraceableException unknown(String column) {
        return new UntraceableException("ALTER TABLE names a column \"" + column + "\", which it is not known to have");
    }
}
