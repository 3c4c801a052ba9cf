package io.freshet.sql.rewrite;

import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Finds the operators of a plan whose state follows from their inputs' present rows alone, so that views which have the
 * same one need only one copy. It passes over those above a source, since a replay may not bring what was read before, and
 * those above anything that depends on time, order or chance.
 */
public final class Sharing {
    private final Plan plan;
    private final Predicate<String> isTable;
    private final Map<Integer, Signature> found = new LinkedHashMap<>();

    /** What an operator computes, whichever plan it is in. */
    public record Signature(PlanNode unnumbered, String timeZone) {}

    private Sharing(Plan plan, Predicate<String> isTable) {
        this.plan = plan;
        this.isTable = isTable;
    }

    /**
     * The signatures by operator id, each after those of the operators below it.
     *
     * @param isTable whether a relation's id is that of a table or a view
     */
    public static Map<Integer, Signature> signatures(Plan plan, Predicate<String> isTable) {
        Sharing sharing = new Sharing(plan, isTable);
        sharing.visit(plan.root());
        return sharing.found;
    }

    private boolean visit(PlanNode node) {
        boolean shareable = allows(node);
        for (PlanNode input : node.inputs()) {
            shareable &= visit(input);
        }
        if (shareable && node instanceof PlanNode.Stateful stateful) {
            found.put(
                    stateful.id(),
                    new Signature(Nodes.bottomUp(node, part -> Nodes.numbered(part, 0)), plan.timeZone()));
        }
        return shareable;
    }

    private boolean allows(PlanNode node) {
        if (node instanceof PlanNode.Scan scan) {
            return isTable.test(scan.relationId());
        }
        return !(node instanceof PlanNode.Values
                        || node instanceof PlanNode.LatestByKey
                        || node instanceof PlanNode.History)
                && !(node instanceof PlanNode.Operation operation
                        && operation.spec().dependsOnOrder())
                && !(node instanceof PlanNode.Stateful stateful
                        && plan.schedule().operators().containsKey(stateful.id()))
                && node.expressions().stream().allMatch(Safety::isDeterministic);
    }
}
