package io.freshet.sql.rewrite;

import com.google.common.collect.Lists;
import io.freshet.engine.expand.SetReturning;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.Operation;
import io.freshet.engine.type.Type;
import io.freshet.sql.Relations;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins a subquery to the rows that it is computed for, in a logical plan.
 *
 * <p>A scalar or EXISTS subquery is first reduced to one row for each key and then left-joined, so no outer row is
 * multiplied, and a change that leaves that row alone goes no further. Where a filter drops the padded rows, the optimizer
 * makes the join an inner one.
 */
public final class SubqueryJoins {
    /** The outer rows, whose columns come first, and what the subquery gives for each. */
    public record Joined(PlanNode node, List<Expression> values) {}

    private static final Expression TRUE = new Expression.Literal("t", Type.BOOLEAN);

    private final PlanNode outer;
    private final Parameters parameters;
    private final UniqueKeys keys;

    public SubqueryJoins(PlanNode outer, Parameters parameters, Relations relations) {
        keys = new UniqueKeys(scan -> relations.byId(scan.relationId()).key());
        this.outer = outer;
        this.parameters = parameters;
    }

    /** The one value of a subquery of one column. With no row it is NULL, and with several it fails. */
    public Joined scalar(PlanNode subquery) {
        Peeled peeled = Peeled.of(subquery, parameters);
        if (hasOneRow(peeled.core())) {
            Joined core = cross(peeled.core());
            Expression condition = Expressions.and(over(core, peeled.conjuncts()));
            Expression value = over(core, peeled.columns()).get(0);
            return new Joined(core.node, List.of(condition == null ? value : when(condition, value)));
        }
        Decorrelation.Result all = Decorrelation.of(outer, subquery, parameters);
        if (isUnique(all)) {
            return join(all, true, null);
        }
        Joined counted = grouped(
                all, List.of(extreme("min", all), new AggregateCall("count", List.of(), false, null, Type.BIGINT)));
        Expression single = Expressions.test("subquery.single", counted.values.get(1));
        return new Joined(counted.node, List.of(when(single, counted.values.get(0))));
    }

    /** Whether a subquery has a row, which is never NULL. */
    public Joined exists(PlanNode subquery) {
        Peeled peeled = Peeled.of(subquery, parameters);
        List<Expression> inner = new ArrayList<>(peeled.conjuncts());
        List<Expression> tests = new ArrayList<>();
        Joined joined;
        if (hasOneRow(peeled.core())) {
            joined = cross(peeled.core());
            tests.addAll(over(joined, inner));
        } else {
            // Where the parameters' domain is needed, a condition on them alone is better left to narrow that.
            if (inner.stream().allMatch(Safety::isSafe)
                    && inner.stream()
                            .filter(parameters::areReadBy)
                            .allMatch(conjunct -> parameters.determine(conjunct)
                                    || parameters.operands(conjunct).isPresent())) {
                inner.stream()
                        .filter(parameters::determine)
                        .map(parameters::substitute)
                        .forEach(tests::add);
                inner.removeIf(parameters::determine);
            }
            joined = byExtremes(peeled.core(), inner).orElseGet(() -> byKey(Nodes.filter(peeled.core(), inner)));
            tests.addAll(joined.values);
        }
        Expression all = Expressions.and(tests);
        return new Joined(
                joined.node,
                List.of(
                        all == null
                                ? TRUE
                                : Expressions.isCall(all, "is_not_null") ? all : Expressions.test("is_true", all)));
    }

    /**
     * The join with a LATERAL item, whose columns follow the outer ones.
     *
     * @param condition that of a left join, over both
     */
    public PlanNode lateral(PlanNode item, boolean keepsOuter, @Nullable Expression condition) {
        Joined joined = !keepsOuter
                ? cross(item)
                : padded(item)
                        .filter(unused -> Expressions.conjuncts(condition).isEmpty())
                        .map(this::cross)
                        .orElseGet(() -> join(Decorrelation.of(outer, item, parameters), true, condition));
        return Nodes.project(
                joined.node,
                Stream.concat(Nodes.columns(outer).stream(), joined.values.stream())
                        .toList());
    }

    private Joined byKey(PlanNode rows) {
        Decorrelation.Result all = Decorrelation.of(outer, new PlanNode.Project(rows, List.of(TRUE)), parameters);
        if (all.values().isEmpty()) {
            return join(
                    new Decorrelation.Result(
                            new Aggregate(0, all.node(), List.of(0), List.of(), false), List.of(), false),
                    true,
                    null);
        }
        PlanNode distinct = isUnique(all)
                ? Nodes.project(all.node(), Lists.transform(all.key(), Nodes.columns(all.node())::get))
                : new Aggregate(0, all.node(), all.key(), List.of(), false);
        List<Expression> columns = new ArrayList<>(Nodes.columns(distinct));
        // A key that is matched with = is itself NULL only in a padded row.
        columns.add(0, all.nullSafe() ? TRUE : columns.get(0));
        Joined joined = join(
                new Decorrelation.Result(Nodes.project(distinct, columns), all.values(), all.nullSafe()), true, null);
        return all.nullSafe()
                ? joined
                : new Joined(joined.node, List.of(Expressions.test("is_not_null", joined.values.get(0))));
    }

    private boolean isUnique(Decorrelation.Result all) {
        BitSet key = new BitSet();
        all.key().forEach(key::set);
        return keys.isUnique(all.node(), key);
    }

    /** If one inequality is all that the equalities leave open, a key's least or greatest value decides it. */
    private Optional<Joined> byExtremes(PlanNode core, List<Expression> conjuncts) {
        List<Expression> open = conjuncts.stream()
                .filter(conjunct -> parameters.areReadBy(conjunct)
                        && parameters.equated(conjunct).isEmpty())
                .toList();
        if (open.size() != 1
                || !(open.get(0) instanceof Expression.Call test)
                || !Set.of("<", "<=", ">", ">=", "<>").contains(test.function())
                || !Safety.isDeterministic(test)) {
            return Optional.empty();
        }
        return parameters.operands(test).map(pair -> {
            Expression own = pair.get(0);
            List<Expression> others = conjuncts.stream()
                    .filter(conjunct -> !conjunct.equals(test))
                    .toList();
            Decorrelation.Result all =
                    Decorrelation.of(outer, new PlanNode.Project(Nodes.filter(core, others), List.of(own)), parameters);
            boolean ownFirst = test.arguments().get(0).equals(own);
            Joined extremes = grouped(
                    all,
                    test.function().equals("<>")
                            ? List.of(extreme("min", all), extreme("max", all))
                            : List.of(extreme(test.function().startsWith("<") == ownFirst ? "min" : "max", all)));
            Expression other = parameters.substitute(pair.get(1));
            List<Expression> tests = extremes.values.stream()
                    .map(value -> Expressions.test(test.function(), ownFirst ? value : other, ownFirst ? other : value))
                    .toList();
            return new Joined(
                    extremes.node, tests.size() == 1 ? tests : List.of(new Expression.Call("or", tests, Type.BOOLEAN)));
        });
    }

    /** The same item with a row of NULLs where it would have none, if that takes no join. */
    private Optional<PlanNode> padded(PlanNode item) {
        Peeled peeled = Peeled.of(item, parameters);
        if (!peeled.conjuncts().isEmpty()) {
            return Optional.empty();
        }
        if (peeled.core() instanceof Operation operation
                && operation.spec() instanceof SetReturning spec
                && hasOneRow(operation.operand(0).input())) {
            BitSet added = new BitSet();
            added.set(
                    operation.operand(0).input().types().size(),
                    operation.types().size());
            PlanNode outerRows =
                    new Operation(new SetReturning(spec.functions(), spec.ordinality(), true), operation.operand(0));
            return Optional.of(Nodes.project(outerRows, peeled.columns()))
                    .filter(unused ->
                            peeled.columns().stream().allMatch(column -> NullRejection.isNull(column, added)));
        }
        return Optional.of(item).filter(unused -> hasOneRow(peeled.core()));
    }

    /** Each outer row with each of the subquery's rows for it. */
    private Joined cross(PlanNode subquery) {
        Peeled peeled = Peeled.of(subquery, parameters);
        if (!peeled.core().equals(subquery)) {
            Joined core = cross(peeled.core());
            return new Joined(Nodes.filter(core.node, over(core, peeled.conjuncts())), over(core, peeled.columns()));
        }
        if (subquery instanceof PlanNode.Values values && values.rows().size() == 1) {
            return new Joined(outer, List.copyOf(values.rows().get(0)));
        }
        if (subquery instanceof Aggregate aggregate && aggregate.key().isEmpty()) {
            Joined groups = grouped(Decorrelation.of(outer, aggregate.input(), parameters), aggregate.calls());
            return new Joined(
                    groups.node,
                    IntStream.range(0, groups.values.size())
                            .mapToObj(call ->
                                    Decorrelation.orEmpty(aggregate.calls().get(call), groups.values.get(call)))
                            .toList());
        }
        if (subquery instanceof Operation operation && operation.spec().isLocal() && parameters.areReadBy(subquery)) {
            int width = outer.types().size();
            PlanNode.Operand operand = operation.operand(0);
            List<Integer> arguments =
                    operand.arguments().stream().map(column -> column + width).toList();
            PlanNode node = new Operation(
                    operation.spec(),
                    new PlanNode.Operand(lateral(operand.input(), false, null), List.of(), arguments, true));
            return new Joined(
                    node, Nodes.columns(node).subList(width, node.types().size()));
        }
        return join(Decorrelation.of(outer, subquery, parameters), false, null);
    }

    /** The calls' results for each outer row, which are NULL if it has no rows. */
    private Joined grouped(Decorrelation.Result all, List<AggregateCall> calls) {
        PlanNode groups = new Aggregate(0, all.node(), all.key(), calls, false);
        List<Expression> columns = new ArrayList<>(Nodes.columns(groups));
        Collections.rotate(columns, calls.size());
        return join(
                new Decorrelation.Result(Nodes.project(groups, columns), all.values(), all.nullSafe()),
                !all.values().isEmpty(),
                null);
    }

    private Joined join(Decorrelation.Result right, boolean keepsOuter, @Nullable Expression condition) {
        int width = outer.types().size();
        // A value that can fail is a join key only if it is already a column.
        PlanNode.JoinSide left = Nodes.keyedSide(
                outer,
                right.values().stream().filter(value -> !Safety.isSafe(value)).toList(),
                false);
        int offset = left.input().types().size();
        List<Expression> columns = Nodes.columns(right.node()).stream()
                .map(column -> Expressions.shift(column, offset))
                .toList();
        int own = columns.size() - right.values().size();
        Iterator<Integer> computed = left.key().iterator();
        List<Expression> conjuncts = new ArrayList<>();
        for (Expression value : right.values()) {
            conjuncts.add(Expressions.test(
                    right.nullSafe() ? "is_not_distinct_from" : "=",
                    Safety.isSafe(value) ? value : new Expression.ColumnRef(computed.next(), value.type()),
                    columns.get(own + conjuncts.size())));
        }
        for (Expression conjunct : Expressions.conjuncts(condition)) {
            conjuncts.add(Expressions.renumber(conjunct, column -> column < width ? column : column - width + offset));
        }
        return new Joined(
                Nodes.join(left.input(), right.node(), false, keepsOuter, conjuncts), columns.subList(0, own));
    }

    /** Expressions over a core and the parameters, as ones over its join. */
    private List<Expression> over(Joined core, List<Expression> expressions) {
        return expressions.stream()
                .map(expression -> parameters.substitute(Expressions.inline(expression, core.values)))
                .toList();
    }

    private static boolean hasOneRow(PlanNode node) {
        if (node instanceof PlanNode.Project project) {
            return hasOneRow(project.input());
        }
        return (node instanceof PlanNode.Values values && values.rows().size() == 1)
                || (node instanceof Aggregate aggregate && aggregate.key().isEmpty());
    }

    private static AggregateCall extreme(String function, Decorrelation.Result all) {
        return new AggregateCall(
                function, List.of(0), false, null, all.node().types().get(0));
    }

    private static Expression when(Expression condition, Expression value) {
        return new Expression.Call(
                "case", List.of(condition, value, new Expression.Literal(null, value.type())), value.type());
    }
}
