package io.freshet.sql.rewrite;

import com.google.common.collect.ImmutableList;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Filter;
import io.freshet.engine.plan.PlanNode.History;
import io.freshet.engine.plan.PlanNode.KeyCheck;
import io.freshet.engine.plan.PlanNode.LatestByKey;
import io.freshet.engine.plan.PlanNode.Project;
import io.freshet.engine.plan.PlanNode.Scan;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;

/** Fits a stored plan to a relation that has gained or lost a column, so that the plan's state stays valid. */
public final class ColumnChanges {
    private static final int MARKS = 2;

    private ColumnChanges() {}

    /**
     * The plan with its one input's new column passed through to the result, after the query's own columns. There is
     * none if some operator's state could not take the column, or the result has a column of that name.
     *
     * @param position that of the column in the input
     */
    public static Optional<Plan> passing(Plan plan, int position, Field column) {
        if (!Plan.nodes(plan.root()).allMatch(ColumnChanges::passes)
                || plan.schema().names().stream().anyMatch(column.name()::equalsIgnoreCase)) {
            return Optional.empty();
        }
        List<Field> fields = new ArrayList<>(plan.schema().fields());
        fields.add(fields.size() - (plan.root() instanceof History history && history.marked() ? MARKS : 0), column);
        PlanNode root = Nodes.bottomUp(plan.root(), node -> widened(node, position, column.type()));
        return Optional.of(
                new Plan(root, new Schema(fields), plan.appendOnly(), plan.key(), plan.timeZone(), plan.schedule()));
    }

    private static boolean passes(PlanNode node) {
        return node instanceof Scan
                || node instanceof Filter
                || node instanceof Project
                || node instanceof KeyCheck
                || node instanceof LatestByKey
                || node instanceof History;
    }

    private static PlanNode widened(PlanNode node, int position, Type type) {
        if (node instanceof Scan scan) {
            return new Scan(scan.relationId(), append(scan.columns(), position), append(scan.types(), type));
        }
        if (node instanceof Project project) {
            Expression last = new Expression.ColumnRef(project.input().types().size() - 1, type);
            return new Project(project.input(), append(project.expressions(), last));
        }
        return node;
    }

    /** The plan over a relation that has lost the column at this position, which the plan must not read. */
    public static Plan without(Plan plan, String relationId, int position) {
        IntUnaryOperator moved = column -> column > position ? column - 1 : column;
        PlanNode root = Nodes.bottomUp(
                plan.root(),
                node -> node instanceof Scan scan && scan.relationId().equals(relationId)
                        ? new Scan(
                                relationId,
                                scan.columns().stream().map(moved::applyAsInt).toList(),
                                scan.types())
                        : node);
        return new Plan(root, plan.schema(), plan.appendOnly(), plan.key(), plan.timeZone(), plan.schedule());
    }

    /** The plan with only some of its result's columns, among them those of its key. Its watermarks must not move. */
    public static Plan keeping(Plan plan, Predicate<Field> wanted) {
        Schema all = plan.schema();
        List<Integer> kept = Nodes.range(0, all.size()).stream()
                .filter(column -> wanted.test(all.field(column)))
                .toList();
        List<Integer> key = plan.key() == null
                ? null
                : plan.key().stream().map(kept::indexOf).toList();
        PlanNode root = Nodes.project(
                plan.root(), kept.stream().map(Nodes.columns(plan.root())::get).toList());
        return new Plan(root, all.select(kept), plan.appendOnly(), key, plan.timeZone(), plan.schedule());
    }

    private static <T> List<T> append(List<T> list, T last) {
        return ImmutableList.<T>builder().addAll(list).add(last).build();
    }
}
