package io.freshet.sql.bind;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import io.freshet.sql.QueryContext;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.Relations;
import io.freshet.sql.dialect.DialectRules;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.statement.Name;
import io.freshet.sql.syntax.CatalogNames;
import io.freshet.sql.syntax.Errors;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/** What all the binders of one statement share. */
final class Binding {
    private final Relations relations;
    private final QueryContext context;
    private final CatalogNames catalogs;
    private final DialectRules dialect;
    private final boolean maintained;
    private final PlanSize sizes = new PlanSize();
    private int randomCalls;

    Binding(Relations relations, QueryContext context, boolean maintained) {
        this.relations = relations;
        this.context = context;
        catalogs = new CatalogNames(context.catalogNames());
        dialect = DialectRules.of(context);
        this.maintained = maintained;
    }

    ZoneId zone() {
        return context.zone();
    }

    CatalogNames catalogs() {
        return catalogs;
    }

    DialectRules dialect() {
        return dialect;
    }

    /** Whether the query is that of a view or sink, and not one that runs once. */
    boolean maintained() {
        return maintained;
    }

    PlanSize sizes() {
        return sizes;
    }

    /** How many calls of {@code random()} have been bound. A part that adds to this must not be computed twice. */
    int randomCalls() {
        return randomCalls;
    }

    void countRandomCall() {
        randomCalls++;
    }

    RelationInfo relation(PlanNode.Scan scan) {
        return relations.byId(scan.relationId());
    }

    void notice(String message) {
        relations.notice(message);
    }

    /** The relation of this name. The other names that are in reach serve only for the hint. */
    RelationInfo relation(SqlIdentifier identifier, Collection<String> otherNames) {
        Name name = Name.of(catalogs.strip(identifier));
        if (identifier.names.size() < 3) {
            catalogs.check(context.catalog(), name.toString(), identifier);
        }
        String defaultSchema = context.schema();
        return relations.find(name.schemaOr(defaultSchema), name.name()).orElseThrow(() -> {
            List<String> known = new ArrayList<>(otherNames);
            List<String> elsewhere = new ArrayList<>();
            for (RelationInfo relation : relations.all()) {
                boolean bare = name.schema() == null && relation.schema().equals(defaultSchema);
                String spelling = bare ? relation.name() : relation.schema() + "." + relation.name();
                (relation.name().equals(name.name()) ? elsewhere : known).add(spelling);
            }
            String hint = elsewhere.isEmpty()
                    ? Spelling.hint(name.toString(), known)
                    : "; did you mean \"" + elsewhere.get(0) + "\"?";
            return Errors.at(identifier, ErrorCode.NOT_FOUND, "relation \"" + name + "\" does not exist" + hint);
        });
    }

    /** The type of a column that holds all these values. The clause is named if there is none. */
    Type commonType(List<Term> values, String clause, SqlNode place) {
        List<Type> types = values.stream()
                .filter(value -> !value.untyped())
                .map(Term::type)
                .distinct()
                .toList();
        if (types.isEmpty()) {
            return Type.VARCHAR;
        }
        return dialect.commonType(types)
                .orElseThrow(() -> Errors.invalid(
                        place,
                        clause + " types cannot be matched: "
                                + types.stream().map(Type::toString).collect(Collectors.joining(", "))));
    }

    Expression cast(Term value, Type type, SqlNode place) {
        return convert(value, type, place).expression();
    }

    Term convert(Term value, Type type, SqlNode place) {
        return Errors.locating(place, () -> dialect.cast(value, type));
    }

    /** A value as it is stored in a column. */
    Expression assign(Term value, Field column, SqlNode place) {
        try {
            return dialect.assign(value, column.type());
        } catch (FreshetException e) {
            throw Errors.at(place, e.code(), "column \"" + column.name() + "\": " + FreshetException.describe(e));
        }
    }

    Term operator(String name, List<Term> operands, SqlNode place) {
        return Errors.locating(place, () -> dialect.operator(name, operands));
    }
}
