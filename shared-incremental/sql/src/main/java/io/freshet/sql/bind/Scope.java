package io.freshet.sql.bind;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimaps;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Field;
import io.freshet.sql.dialect.Detail;
import io.freshet.sql.dialect.DialectRules;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.rewrite.Expressions;
import io.freshet.sql.syntax.CatalogNames;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** The rows of a FROM clause, and the names by which an expression reaches their columns. */
final class Scope {
    /**
     * A relation in FROM. It has a schema only if it has no alias.
     *
     * @param key the positions of its primary key among its columns; empty if it has none
     */
    record Range(@Nullable String schema, String name, List<Integer> key) {
        Range(@Nullable String schema, String name) {
            this(schema, name, List.of());
        }
    }

    /**
     * One name.
     *
     * @param range absent for a column that USING has merged, and for one of a subquery without an alias
     * @param hidden whether it needs its qualifier, because USING has merged it with another
     */
    record Entry(@Nullable Range range, String name, Expression value, Detail detail, boolean hidden) {
        Term term() {
            return Term.of(value).with(detail);
        }

        Entry shifted(int distance) {
            return new Entry(range, name, Expressions.shift(value, distance), detail, hidden);
        }

        Entry hide() {
            return new Entry(range, name, value, detail, true);
        }

        String title() {
            return range == null ? name : range.name() + "." + name;
        }
    }

    /** What an identifier names: a column, and then members of structs within it. */
    record Path(Entry column, List<String> members) {}

    private final DialectRules dialect;
    private final PlanNode node;
    private final List<Entry> entries;
    private final Set<Range> ranges = new LinkedHashSet<>();
    private final ImmutableListMultimap<String, Entry> byName;

    Scope(DialectRules dialect, PlanNode node, List<Entry> entries) {
        this.dialect = dialect;
        this.node = node;
        this.entries = entries;
        entries.stream().map(Entry::range).filter(Objects::nonNull).forEach(ranges::add);
        byName = Multimaps.index(entries, entry -> dialect.fold(entry.name()));
    }

    static Scope empty(DialectRules dialect) {
        return new Scope(dialect, Steps.ONE_ROW, List.of());
    }

    static Scope of(DialectRules dialect, Rows rows, @Nullable Range range) {
        List<Entry> entries = new ArrayList<>();
        for (Field field : rows.schema().fields()) {
            entries.add(new Entry(
                    range,
                    field.name(),
                    new Expression.ColumnRef(entries.size(), field.type()),
                    rows.column(entries.size()).detail(),
                    false));
        }
        return new Scope(dialect, rows.node(), entries);
    }

    PlanNode node() {
        return node;
    }

    List<Entry> entries() {
        return entries;
    }

    Set<Range> ranges() {
        return ranges;
    }

    /** The columns that this name could mean without a qualifier. */
    List<Entry> named(String name) {
        return byName.get(dialect.fold(name)).stream()
                .filter(entry -> !entry.hidden())
                .toList();
    }

    /** The columns of {@code *} or {@code t.*}. */
    List<Entry> expand(SqlIdentifier star) {
        List<String> qualifier = star.names.subList(0, star.names.size() - 1);
        if (qualifier.isEmpty()) {
            if (entries.isEmpty()) {
                throw Errors.invalid(star, "SELECT * needs a FROM clause");
            }
            return entries.stream().filter(entry -> !entry.hidden()).toList();
        }
        Range range = range(qualifier, star);
        if (range == null) {
            throw missingRange(qualifier, star);
        }
        return entries.stream().filter(entry -> range.equals(entry.range())).toList();
    }

    /** Whether an identifier starts with a relation or a column of this scope. */
    boolean knows(SqlIdentifier identifier, CatalogNames catalogs) {
        List<String> names = identifier.names;
        return !named(names.get(0)).isEmpty()
                || (names.size() > 1 && range(names.subList(0, 1), identifier) != null)
                || (names.size() > 2 && range(names.subList(0, 2), identifier) != null)
                || (names.size() > 3
                        && catalogs.contains(names.get(0))
                        && range(names.subList(1, 3), identifier) != null);
    }

    /** The primary key of the relation that has this column; empty if there is none. */
    List<Expression> keyOf(Expression column) {
        if (column instanceof Expression.ColumnRef) {
            for (Entry entry : entries) {
                Range range = entry.range();
                if (range != null && entry.value().equals(column)) {
                    List<Entry> own = entries.stream()
                            .filter(other -> range.equals(other.range()))
                            .toList();
                    return range.key().stream()
                            .map(index -> own.get(index).value())
                            .toList();
                }
            }
        }
        return List.of();
    }

    /** Takes as many leading names as it can for the qualifier. */
    Path resolve(SqlIdentifier identifier, CatalogNames catalogs) {
        List<String> names = identifier.names;
        if (names.size() > 3 && catalogs.contains(names.get(0)) && range(names.subList(1, 3), identifier) != null) {
            names = names.subList(1, names.size());
        }
        for (int length = Math.min(2, names.size() - 1); length > 0; length--) {
            Range range = range(names.subList(0, length), identifier);
            if (range != null) {
                Entry column = only(names.get(length), range, identifier);
                return new Path(column, names.subList(length + 1, names.size()));
            }
        }
        if (names.size() > 1 && named(names.get(0)).isEmpty()) {
            throw missingRange(names.subList(0, names.size() - 1), identifier);
        }
        return new Path(only(names.get(0), null, identifier), names.subList(1, names.size()));
    }

    private Entry only(String name, @Nullable Range range, SqlNode place) {
        Predicate<Entry> inReach = entry -> range == null ? !entry.hidden() : range.equals(entry.range());
        List<Entry> found =
                byName.get(dialect.fold(name)).stream().filter(inReach).toList();
        if (found.size() == 1) {
            return found.get(0);
        }
        String written = range == null ? name : range.name() + "." + name;
        if (found.isEmpty()) {
            String hint = Spelling.hint(
                    name, entries.stream().filter(inReach).map(Entry::name).toList());
            throw Errors.at(place, ErrorCode.NOT_FOUND, "column \"" + written + "\" does not exist" + hint);
        }
        List<String> choices = found.stream()
                .map(Entry::title)
                .distinct()
                .filter(title -> !title.equals(written))
                .toList();
        throw Errors.invalid(
                place,
                "column \"" + written + "\" is ambiguous"
                        + (choices.size() < 2 ? "" : "; write " + String.join(" or ", choices)));
    }

    private @Nullable Range range(List<String> qualifier, SqlNode place) {
        String name = dialect.fold(qualifier.get(qualifier.size() - 1));
        List<Range> found = ranges.stream()
                .filter(range -> dialect.fold(range.name()).equals(name))
                .filter(range -> qualifier.size() == 1
                        || (qualifier.size() == 2
                                && dialect.fold(qualifier.get(0)).equals(range.schema())))
                .toList();
        if (found.size() > 1) {
            throw Errors.invalid(place, "relation \"" + name + "\" is ambiguous; add its schema");
        }
        return found.isEmpty() ? null : found.get(0);
    }

    private FreshetException missingRange(List<String> qualifier, SqlNode place) {
        String name = String.join(".", qualifier);
        List<String> known = ranges.stream().map(Range::name).toList();
        String help = known.isEmpty() ? "" : "; those in reach are " + String.join(", ", known);
        return Errors.at(place, ErrorCode.NOT_FOUND, "no relation in FROM is called \"" + name + "\" here" + help);
    }
}
