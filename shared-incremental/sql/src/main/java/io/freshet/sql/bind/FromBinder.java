package io.freshet.sql.bind;

import io.freshet.sql.Dialect;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.StoredQuery;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.statement.Name;
import io.freshet.sql.syntax.Limit;
import io.freshet.sql.syntax.Mark;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Binds one FROM clause: its relations and subqueries, and the order in which they are joined. */
final class FromBinder {
    private final QueryBinder queries;
    private final Binding binding;
    private final JoinBinder joins;
    /** The binder for LATERAL items, which has the items before them in reach. */
    private QueryBinder lateral;

    private int inputs;

    FromBinder(QueryBinder queries) {
        this.queries = queries;
        binding = queries.binding();
        lateral = queries;
        joins = new JoinBinder(binding);
    }

    Scope bind(@Nullable SqlNode from) {
        // The parser gives a relation with no name to a SELECT that has WHERE but no FROM.
        if (from == null || (from instanceof SqlIdentifier name && name.names.equals(List.of("")))) {
            return Scope.empty(binding.dialect());
        }
        return item(from);
    }

    private Scope item(SqlNode item) {
        if (item instanceof SqlJoin join) {
            return chain(join);
        }
        Limit.JOIN_INPUTS.check(++inputs, item);
        if (item.getKind() != SqlKind.AS) {
            return source(item, null, List.of());
        }
        List<SqlNode> parts = ((SqlCall) item).getOperandList();
        return source(
                parts.get(0), (SqlIdentifier) parts.get(1), SqlIdentifier.simpleNames(parts.subList(2, parts.size())));
    }

    /** Calcite reads {@code a, b JOIN c} from left to right, but JOIN binds more tightly than a comma. */
    private Scope chain(SqlJoin last) {
        Deque<SqlJoin> chain = new ArrayDeque<>();
        SqlNode first = last;
        while (first instanceof SqlJoin join) {
            chain.push(join);
            first = join.getLeft();
        }
        Scope result = joinedTo(first, chain);
        while (!chain.isEmpty()) {
            SqlJoin comma = chain.pop();
            result = join(comma, result, () -> joinedTo(comma.getRight(), chain));
        }
        return result;
    }

    /** An item, with the joins that follow it up to the next comma. */
    private Scope joinedTo(SqlNode first, Deque<SqlJoin> chain) {
        Scope result = item(first);
        while (!chain.isEmpty() && chain.element().getJoinType() != JoinType.COMMA) {
            SqlJoin join = chain.pop();
            result = TemporalJoins.binds(join)
                    ? new TemporalJoins(binding, join, result, item(TemporalJoins.plainRight(join))).bind()
                    : join(join, result, () -> item(join.getRight()));
        }
        return result;
    }

    private Scope join(SqlJoin join, Scope left, Supplier<Scope> right) {
        QueryBinder before = lateral;
        Correlation correlation = new Correlation(binding, new ExpressionBinder(binding, left, "FROM"));
        lateral = before.correlated(correlation);
        Scope bound = right.get();
        lateral = before;
        return joins.bind(join, left, bound, correlation);
    }

    private Scope source(SqlNode source, @Nullable SqlIdentifier alias, List<String> columnNames) {
        Scope.Range range = null;
        Rows rows;
        if (source instanceof SqlIdentifier name) {
            CommonTable common = name.names.size() == 1 ? queries.commonTable(name.names.get(0)) : null;
            if (common != null) {
                rows = common.use(name, binding);
                range = new Scope.Range(null, name.names.get(0));
            } else {
                return stored(name, alias, columnNames);
            }
        } else if (TimeWindows.binds(source)) {
            TimeWindows windows = new TimeWindows(binding, source);
            Scope relation = source(windows.relation(), null, List.of());
            rows = windows.bind(relation);
            range = relation.ranges().stream()
                    .findFirst()
                    .map(own -> new Scope.Range(own.schema(), own.name()))
                    .orElse(null);
        } else if (source.getKind() == SqlKind.COLLECTION_TABLE
                && ((SqlCall) source).operand(0) instanceof SqlCall call
                && SetFunctionBinder.binds(binding, CallParts.of(call).name(binding.dialect()))) {
            String name = CallParts.of(call).name(binding.dialect());
            rows = tableFunction(call, name, alias);
            range = new Scope.Range(null, name);
        } else if (source.getKind() == SqlKind.COLLECTION_TABLE
                && binding.language() == Dialect.POSTGRES
                && ((SqlCall) source).operand(0) instanceof SqlCall call
                && call.getOperator() instanceof SqlFunction
                && Mark.WITH_ORDINALITY.strip(call.getOperandList()).size() == call.operandCount()) {
            String name = CallParts.of(call).name(binding.dialect());
            rows = new SetFunctionBinder(binding, call)
                    .single(
                            alias == null ? name : alias.getSimple(),
                            bindLateral(List.of(call)).get(0));
            range = new Scope.Range(null, name);
        } else if (source.getKind() == SqlKind.LATERAL
                && ((SqlCall) source).operand(0).isA(SqlKind.QUERY)) {
            rows = lateral.subquery(((SqlCall) source).operand(0));
        } else if (source.isA(SqlKind.QUERY)) {
            rows = queries.subquery(source);
        } else {
            throw Refusals.of(source);
        }
        return scope(rows, range, alias, columnNames);
    }

    private Scope stored(SqlIdentifier written, @Nullable SqlIdentifier alias, List<String> columnNames) {
        Name name = binding.name(written);
        String schema = name.schemaOr(binding.defaultSchema());
        Optional<StoredQuery> view = binding.relations().plainView(schema, name.name());
        if (view.isPresent()) {
            return scope(
                    new StoredDefinitions(binding).view(view.get(), name.toString(), written),
                    new Scope.Range(schema, name.name()),
                    alias,
                    columnNames);
        }
        RelationInfo relation = binding.relation(written, queries.commonTableNames());
        Scope.Range range = new Scope.Range(
                relation.schema(), relation.name(), Objects.requireNonNullElse(relation.key(), List.of()));
        return scope(new Rows(Steps.scan(relation), relation.columns()), range, alias, columnNames);
    }

    /** The alias of a function of one column also names that. */
    private Rows tableFunction(SqlCall call, String name, @Nullable SqlIdentifier alias) {
        List<SqlNode> written = Mark.WITH_ORDINALITY.strip(call.getOperandList());
        boolean numbered = written.size() < call.operandCount();
        Rows rows = new SetFunctionBinder(binding, call).table(name, bindLateral(written), numbered);
        return alias != null
                        && rows.schema().size() == (numbered ? 2 : 1)
                        && rows.schema().field(0).name().equals(name)
                ? rows.renamed(List.of(alias.getSimple()), alias)
                : rows;
    }

    private List<Term> bindLateral(List<SqlNode> expressions) {
        return binding.inside(
                lateral,
                () -> new ExpressionBinder(binding, Scope.empty(binding.dialect()), "FROM").bindAll(expressions));
    }

    private Scope scope(
            Rows rows, Scope.@Nullable Range range, @Nullable SqlIdentifier alias, List<String> columnNames) {
        return alias == null
                ? Scope.of(binding.dialect(), rows, range)
                : Scope.of(
                        binding.dialect(),
                        rows.renamed(columnNames, alias),
                        new Scope.Range(null, alias.getSimple(), range == null ? List.of() : range.key()));
    }
}
