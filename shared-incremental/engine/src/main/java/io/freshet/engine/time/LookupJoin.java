package io.freshet.engine.time;

import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Joins each left row, once, with the right rows of its key as they are after the step in which it arrives. Later changes on
 * the right change no result. Removing a left row removes what its last copy gave.
 *
 * @param condition what a pair must also meet, over the left arguments and then the right ones
 */
public record LookupJoin(Expression condition, boolean keepsLeft) implements OperatorSpec {
    /** The relations that a plan looks rows up in. A backfill reads them before any other. */
    public static Set<String> tablesOf(Plan plan) {
        return Plan.nodes(plan.root())
                .filter(node -> node instanceof PlanNode.Operation operation && operation.spec() instanceof LookupJoin)
                .flatMap(node -> Plan.nodes(node.inputs().get(1)))
                .flatMap(node -> node instanceof PlanNode.Scan scan ? Stream.of(scan.relationId()) : Stream.empty())
                .collect(Collectors.toSet());
    }

    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        return new Lookups(this, node, context, zone);
    }

    @Override
    public List<Expression> expressions() {
        return List.of(condition);
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return node.operand(0).appendOnly();
    }

    @Override
    public boolean dependsOnOrder() {
        return true;
    }

    @Override
    public boolean isUnique(PlanNode.Operation node, BitSet known, BiPredicate<Integer, BitSet> inputs) {
        int width = node.inputs().get(0).types().size();
        BitSet right = known.get(width, node.types().size());
        node.operand(1).key().forEach(right::set);
        return inputs.test(0, known.get(0, width)) && inputs.test(1, right);
    }

    @Override
    public String title(List<List<String>> arguments) {
        return (keepsLeft ? "Left" : "Inner") + " lookup join";
    }

    @Override
    public String state(PlanNode.Operation node) {
        return node.operand(0).appendOnly() ? "unbounded, the right rows" : "unbounded, the right rows and the result";
    }
}
