package io.freshet.sql.bind;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import io.freshet.sql.Dialect;
import io.freshet.sql.QueryContext;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.Relations;
import io.freshet.sql.StoredFunction;
import io.freshet.sql.StoredText;
import io.freshet.sql.dialect.DialectRules;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.parser.ScriptStatement;
import io.freshet.sql.parser.StatementParser;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.Statement;
import io.freshet.sql.syntax.CatalogNames;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Limit;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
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
    private final Shared shared;
    private final int depth;
    private QueryBinder queries;

    /** What the statement shares with the views and functions that it uses. */
    private static final class Shared {
        final PlanSize sizes = new PlanSize();
        final Placeholders placeholders = new Placeholders();
        int randomCalls;
        int definitionUses;
    }

    Binding(Relations relations, QueryContext context, boolean maintained) {
        this(relations, context, maintained, new Shared(), 0);
    }

    private Binding(Relations relations, QueryContext context, boolean maintained, Shared shared, int depth) {
        this.relations = relations;
        this.context = context;
        catalogs = new CatalogNames(context.catalogNames());
        dialect = DialectRules.of(context);
        this.maintained = maintained;
        this.shared = shared;
        this.depth = depth;
        queries = new QueryBinder(this);
    }

    /** The binding for the text of a view or a function. */
    Binding within(StoredText text, SqlNode place) {
        Limit.DEFINITION_DEPTH.check(depth + 1, place);
        Limit.DEFINITION_USES.check(++shared.definitionUses, place);
        QueryContext own = new QueryContext(
                text.dialect(),
                context.catalogNames().stream().findFirst().orElse(context.catalog()),
                text.schema(),
                text.zone(),
                context.catalogNames(),
                context.functions());
        return new Binding(relations, own, maintained, shared, depth + 1);
    }

    boolean isNested() {
        return depth > 0;
    }

    SqlNode parse(ScriptStatement text) {
        if (StatementParser.parse(text, context.dialect(), context.catalogNames()) instanceof Statement.Select select) {
            return select.query().syntax();
        }
        throw new FreshetException(ErrorCode.INVALID_STATEMENT, "its text is not a query");
    }

    /** The innermost query being bound, which knows the WITH queries and the outer rows in reach. */
    QueryBinder queries() {
        return queries;
    }

    <T> T inside(QueryBinder inner, Supplier<T> action) {
        QueryBinder before = queries;
        queries = inner;
        try {
            return action.get();
        } finally {
            queries = before;
        }
    }

    Placeholders placeholders() {
        return shared.placeholders;
    }

    Relations relations() {
        return relations;
    }

    Dialect language() {
        return context.dialect();
    }

    String defaultSchema() {
        return context.schema();
    }

    List<StoredFunction> functions(String name) {
        int dot = name.lastIndexOf('.');
        return relations.functions(dot < 0 ? context.schema() : name.substring(0, dot), name.substring(dot + 1));
    }

    /** The name of a relation, which must be in the one catalog that a query may read. */
    Name name(SqlIdentifier identifier) {
        Name name = Name.of(catalogs.strip(identifier));
        if (identifier.names.size() < 3) {
            catalogs.check(context.catalog(), name.toString(), identifier);
        }
        return name;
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
        return shared.sizes;
    }

    /** How many calls of {@code random()} have been bound. A part that adds to this must not be computed twice. */
    int randomCalls() {
        return shared.randomCalls;
    }

    void countRandomCall() {
        shared.randomCalls++;
    }

    RelationInfo relation(PlanNode.Scan scan) {
        return relations.byId(scan.relationId());
    }

    void notice(String message) {
        relations.notice(message);
    }

    /** The relation of this name. The other names that are in reach serve only for the hint. */
    RelationInfo relation(SqlIdentifier identifier, Collection<String> otherNames) {
        Name name = name(identifier);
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
