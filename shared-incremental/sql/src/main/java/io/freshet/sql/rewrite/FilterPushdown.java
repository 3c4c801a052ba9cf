package io.freshet.sql.rewrite;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.aggregate.Aggregations;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.Filter;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.JoinSide;
import io.freshet.engine.plan.PlanNode.Operand;
import io.freshet.engine.plan.PlanNode.Operation;
import io.freshet.engine.plan.PlanNode.Project;
import io.freshet.engine.plan.PlanNode.Union;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Moves each condition as far towards the scans as it may go, so that stateful operators store fewer rows.
 *
 * <p>A condition that is not safe never enters an input of a join or an aggregate, and never overtakes a condition that
 * was written before it. No condition passes a key check, or a column that is not safe to compute twice.
 */
final class FilterPushdown {
    private FilterPushdown() {}

    /** Conditions that go on down, and those that stay where they are, each in their order. */
    private record Parting(List<Expression> moving, List<Expression> staying) {
        static Parting of(List<Expression> conjuncts, Predicate<Expression> mayMove) {
            Parting parting = new Parting(new ArrayList<>(), new ArrayList<>());
            for (Expression conjunct : conjuncts) {
                boolean moves = mayMove.test(conjunct) && (parting.staying.isEmpty() || Safety.isSafe(conjunct));
                (moves ? parting.moving : parting.staying).add(conjunct);
            }
            return parting;
        }
    }

    static PlanNode apply(PlanNode root) {
        return push(root, List.of());
    }

    private static PlanNode push(PlanNode node, List<Expression> conjuncts) {
        if (node instanceof Filter filter) {
            return push(filter.input(), concat(Expressions.conjuncts(filter.condition()), conjuncts));
        }
        if (node instanceof Project project) {
            List<Expression> columns = project.expressions();
            Parting parting = Parting.of(
                    conjuncts,
                    conjunct -> Expressions.columns(conjunct).stream()
                                    .allMatch(column -> Safety.isSafe(columns.get(column)))
                            && Expressions.staysSmall(conjunct, columns));
            return through(node, parting, conjunct -> Expressions.inline(conjunct, columns));
        }
        if (node instanceof Aggregate aggregate) {
            List<Type> keyTypes = aggregate.types().subList(0, aggregate.key().size());
            Parting parting = Parting.of(conjuncts, conjunct -> dropsWholeGroups(conjunct, keyTypes));
            return through(node, parting, conjunct -> Expressions.renumber(conjunct, aggregate.key()::get));
        }
        if (node instanceof Operation operation && operation.operands().size() == 1) {
            return through(
                    node, Parting.of(conjuncts, conjunct -> passes(conjunct, operation)), UnaryOperator.identity());
        }
        if (node instanceof Join join) {
            return intoJoin(join, conjuncts);
        }
        return through(node, Parting.of(conjuncts, conjunct -> node instanceof Union), UnaryOperator.identity());
    }

    private static PlanNode through(PlanNode node, Parting parting, UnaryOperator<Expression> overInput) {
        List<Expression> below = parting.moving.stream()
                .flatMap(conjunct -> Expressions.conjuncts(overInput.apply(conjunct)).stream())
                .toList();
        return Nodes.filter(Nodes.mapInputs(node, input -> push(input, below)), parting.staying);
    }

    private static boolean passes(Expression conjunct, Operation operation) {
        Operand operand = operation.operand(0);
        List<Type> types = operand.input().types();
        IntPredicate unchanged = column -> operation.spec().isLocal()
                ? column < types.size()
                : operation.spec().isByKey()
                        && operand.key().contains(column)
                        && !Aggregations.hasManyForms(types.get(column));
        return operand.passed()
                && Safety.isSafe(conjunct)
                && Expressions.columns(conjunct).stream().allMatch(unchanged);
    }

    /** With no key there is a row even for no input; and a condition could tell 0 from -0, which are one group. */
    private static boolean dropsWholeGroups(Expression conjunct, List<Type> keyTypes) {
        return !keyTypes.isEmpty()
                && Safety.isSafe(conjunct)
                && Expressions.columns(conjunct).stream()
                        .allMatch(
                                column -> column < keyTypes.size() && !Aggregations.hasManyForms(keyTypes.get(column)));
    }

    private static PlanNode intoJoin(Join join, List<Expression> conjuncts) {
        List<Expression> on = new ArrayList<>(Expressions.conjuncts(join.condition()));
        List<Expression> above = new ArrayList<>(conjuncts);
        if (Nodes.isInner(join)) {
            Parting parting = Parting.of(concat(on, above), Safety::isDeterministic);
            on = parting.moving;
            above = parting.staying;
        }
        int[] offsets = Nodes.offsets(join.sides());
        List<JoinSide> sides = new ArrayList<>();
        for (int index = 0; index < 2; index++) {
            JoinSide side = join.sides().get(index);
            List<Expression> below = new ArrayList<>();
            if (!join.sides().get(1 - index).optional()) {
                below.addAll(takeWithin(on, offsets[index], offsets[index + 1]));
            }
            if (!side.optional()) {
                below.addAll(takeWithin(above, offsets[index], offsets[index + 1]));
            }
            sides.add(new JoinSide(push(side.input(), below), List.of(), side.optional(), false));
        }
        return Nodes.filter(new Join(join.id(), sides, Expressions.and(on), join.outputs()), above);
    }

    /** Removes the safe conditions on one side's columns, and gives them over that side with what the others imply for it. */
    private static List<Expression> takeWithin(List<Expression> conjuncts, int from, int to) {
        Predicate<Expression> within = conjunct -> Safety.isSafe(conjunct) && Expressions.readsOnly(conjunct, from, to);
        List<Expression> taken = conjuncts.stream()
                .filter(within)
                .map(conjunct -> Expressions.shift(conjunct, -from))
                .toList();
        conjuncts.removeIf(within);
        return concat(
                taken,
                conjuncts.stream()
                        .flatMap(conjunct -> implied(conjunct, within).stream())
                        .map(conjunct -> Expressions.shift(conjunct, -from))
                        .toList());
    }

    /** What an OR says about one side, if each of its branches says something that not all the others do. */
    private static Optional<Expression> implied(Expression conjunct, Predicate<Expression> within) {
        List<List<Expression>> branches = Expressions.operands(conjunct, "or").stream()
                .map(branch ->
                        Expressions.conjuncts(branch).stream().filter(within).toList())
                .distinct()
                .toList();
        return branches.size() < 2 || branches.contains(List.<Expression>of())
                ? Optional.empty()
                : Optional.of(new Expression.Call(
                        "or",
                        branches.stream()
                                .map(branch -> requireNonNull(Expressions.and(branch)))
                                .toList(),
                        Type.BOOLEAN));
    }

    private static List<Expression> concat(List<Expression> first, List<Expression> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
