package io.freshet.sql.rewrite;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.expression.Trend;
import io.freshet.engine.plan.Bound;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Expression.Call;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.time.Threshold;
import io.freshet.engine.type.Layout;
import io.freshet.engine.type.Type;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the conditions of a maintained query that compare a row with the clock into operators that expire or release rows,
 * as near to the scans as they may go. It refuses every other use of the clock.
 */
final class ClockFilters {

    /** Rows pass while {@code time} is on one side of the bound, or if they are exempt. */
    private record Test(
            Threshold threshold, Expression time, @Nullable Expression exempt) {
        List<Expression> parts() {
            return exempt == null ? List.of(time) : List.of(time, exempt);
        }

        Test map(UnaryOperator<Expression> change) {
            return new Test(threshold, change.apply(time), exempt == null ? null : change.apply(exempt));
        }
    }

    private ClockFilters() {}

    static PlanNode apply(PlanNode root) {
        return Nodes.bottomUp(root, ClockFilters::rewrite);
    }

    private static PlanNode rewrite(PlanNode node) {
        if (node.expressions().stream().allMatch(Safety::isDeterministic)) {
            return node;
        }
        if (!(node instanceof PlanNode.Filter filter)) {
            throw refusal();
        }
        List<Expression> conjuncts = Expressions.conjuncts(filter.condition());
        PlanNode result = Nodes.filter(
                filter.input(),
                conjuncts.stream().filter(Safety::isDeterministic).toList());
        for (Expression conjunct : conjuncts) {
            for (Test test : Safety.isDeterministic(conjunct) ? List.<Test>of() : tests(conjunct, null)) {
                result = place(test, result);
            }
        }
        return result;
    }

    private static FreshetException refusal() {
        return new FreshetException(
                ErrorCode.NOT_SUPPORTED,
                "now() can be maintained only in a WHERE or HAVING that compares a row's time with it, such as ts > now() - INTERVAL '1 hour'");
    }

    private static List<Test> tests(Expression condition, @Nullable Expression exempt) {
        if (Expressions.isCall(condition, "or") && exempt == null) {
            Map<Boolean, List<Expression>> terms = Expressions.operands(condition, "or").stream()
                    .collect(Collectors.partitioningBy(Safety::isDeterministic));
            List<Expression> plain = requireNonNull(terms.get(true));
            List<Expression> timed = requireNonNull(terms.get(false));
            if (timed.size() == 1) {
                Expression any = plain.size() == 1 ? plain.get(0) : new Call("or", plain, Type.BOOLEAN);
                return Expressions.conjuncts(timed.get(0)).stream()
                        .flatMap(term -> tests(term, any).stream())
                        .toList();
            }
        }
        Comparison comparison = Comparison.of(condition).stream()
                .flatMap(found -> Stream.of(found, found.mirrored()))
                .filter(found -> Safety.isDeterministic(found.left())
                        && rises(found.right())
                        && found.left().type().layout() == Layout.LONG)
                .findFirst()
                .orElseThrow(ClockFilters::refusal);
        Bound clock = new Bound.Clock(comparison.right());
        Bound next = new Bound.Shift(clock, 1);
        List<Threshold> thresholds =
                switch (comparison.operator()) {
                    case ">" -> List.of(new Threshold(Threshold.Mode.EXPIRE, next));
                    case ">=" -> List.of(new Threshold(Threshold.Mode.EXPIRE, clock));
                    case "<" -> List.of(new Threshold(Threshold.Mode.AWAIT, clock));
                    case "<=" -> List.of(new Threshold(Threshold.Mode.AWAIT, next));
                    default ->
                        List.of(new Threshold(Threshold.Mode.EXPIRE, clock), new Threshold(Threshold.Mode.AWAIT, next));
                };
        return thresholds.stream()
                .map(threshold -> new Test(threshold, comparison.left(), exempt))
                .toList();
    }

    /** Whether a value follows the clock alone, and never falls. */
    private static boolean rises(Expression value) {
        if (!(value instanceof Call call)
                || !List.of(Type.TIMESTAMP, Type.TIMESTAMPTZ, Type.DATE).contains(call.type())) {
            return false;
        }
        List<Expression> varying = call.arguments().stream()
                .filter(operand -> !(operand instanceof Expression.Literal literal && literal.text() != null))
                .toList();
        return Functions.trend(call.function()) != Trend.UNKNOWN
                && (call.arguments().isEmpty() || (varying.size() == 1 && rises(varying.get(0))));
    }

    private static PlanNode place(Test test, PlanNode node) {
        boolean safe = test.parts().stream()
                .allMatch(part ->
                        Safety.isSafe(part) || Offset.of(part, ZoneOffset.UTC).isPresent());
        if (safe && node instanceof PlanNode.Project project && project.input() instanceof PlanNode.Join) {
            return Nodes.mapInputs(
                    node, input -> place(test.map(part -> Expressions.inline(part, project.expressions())), input));
        }
        if (safe && node instanceof PlanNode.Join join) {
            int[] offsets = Nodes.offsets(join.sides());
            for (int index = 0; index < join.sides().size(); index++) {
                int side = index;
                PlanNode.JoinSide old = join.sides().get(side);
                if (!old.optional()
                        && test.parts().stream()
                                .allMatch(part -> Expressions.readsOnly(part, offsets[side], offsets[side + 1]))) {
                    List<PlanNode.JoinSide> sides = new ArrayList<>(join.sides());
                    sides.set(
                            side,
                            new PlanNode.JoinSide(
                                    place(test.map(part -> Expressions.shift(part, -offsets[side])), old.input()),
                                    old.key(),
                                    false,
                                    false));
                    return new PlanNode.Join(join.id(), sides, join.condition(), join.outputs());
                }
            }
        }
        PlanNode.JoinSide keyed = Nodes.keyedSide(node, test.parts(), false);
        PlanNode passed = new PlanNode.Operation(
                test.threshold(),
                new PlanNode.Operand(
                        keyed.input(), keyed.key().subList(0, 1).stream().toList(), keyed.key(), true));
        return Nodes.project(passed, Nodes.columns(node));
    }
}
