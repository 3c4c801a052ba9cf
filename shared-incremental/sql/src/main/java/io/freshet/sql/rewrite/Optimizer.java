package io.freshet.sql.rewrite;

import io.freshet.engine.FreshetException;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.Schedule;
import io.freshet.engine.type.Schema;
import io.freshet.sql.Relations;
import java.time.ZoneId;
import java.util.List;

/** Turns the literal translation of a query into the plan that is stored and run. */
public final class Optimizer {
    /** When a query gives its rows. */
    public enum Emission {
        ONCE,
        ON_CHANGE,
        ON_WINDOW_CLOSE
    }

    private Optimizer() {}

    /**
     * Rewrites a logical tree, in which scans read every column and every join has two sides, no key and all outputs.
     * The same tree always gives the same plan.
     *
     * @throws FreshetException if a join has too many inputs
     */
    public static Plan optimize(PlanNode logical, Schema schema, Relations relations, String timeZone) {
        return optimize(logical, schema, relations, timeZone, Emission.ONCE);
    }

    public static Plan optimize(
            PlanNode logical, Schema schema, Relations relations, String timeZone, Emission emission) {
        ZoneId zone = ZoneId.of(timeZone);
        JoinLimit.check(logical);
        PlanNode node = KeyCheckInsertion.apply(logical, relations);
        node = ConstantFolding.apply(node, zone);
        node = OrFactoring.apply(node);
        node = OuterJoinSimplification.apply(node);
        node = FilterPushdown.apply(node);
        node = ProjectMerging.apply(node);
        node = ConstantFolding.apply(node, zone);
        node = RankFilters.apply(node);
        node = emission == Emission.ONCE ? node : ClockFilters.apply(node);
        node = JoinKeyExtraction.apply(node);
        node = DynamicFilters.apply(node, relations);
        node = IntervalJoins.apply(node, zone);
        node = JoinMerging.apply(node);
        node = AggregatePushdown.apply(node, relations, zone);
        node = emission == Emission.ON_WINDOW_CLOSE ? WindowClosing.apply(node, relations, zone) : node;
        node = ColumnPruning.apply(node);
        node = ProjectMerging.apply(node);
        node = JoinOutputSelection.apply(node);

        node = Labelling.apply(node, relations);
        if (emission != Emission.ONCE) {
            node = PartialAggregation.apply(node, relations, zone);
            node = Broadcasts.apply(node, relations);
            node = RepeatedCalls.apply(ProjectMerging.apply(node));
            node = Labelling.apply(node, relations);
        }
        List<Integer> key =
                new UniqueKeys(scan -> relations.byId(scan.relationId()).key()).smallest(node);
        return new Plan(
                node,
                schema,
                AppendOnly.holds(node, relations),
                key,
                timeZone,
                emission == Emission.ONCE ? Schedule.NONE : Watermarks.schedule(node, relations, zone));
    }
}
