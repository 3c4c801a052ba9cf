package io.freshet.sql.rewrite;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adapts a query's plan to what a sink takes: one row for each key, or rows that are only added. */
public final class SinkPlans {
    private static final List<Field> MARKS = List.of(new Field("_op", Type.VARCHAR), new Field("_epoch", Type.BIGINT));

    private SinkPlans() {}

    /**
     * A plan with at most one row for each value of a key, which is its {@link Plan#key()}. Where the query may have more,
     * the newest wins.
     *
     * @param key absent to take the query's own
     * @throws FreshetException if the query's own key is wanted and it has none
     */
    public static Plan upsert(Plan plan, @Nullable List<Integer> key) {
        if (key == null) {
            if (plan.key() == null) {
                throw new FreshetException(
                        ErrorCode.INVALID_OPTION,
                        "an upsert sink needs a key, and the query has none of its own; name one with primary_key, or use type = 'append-only'");
            }
            return plan;
        }
        List<Integer> columns = List.copyOf(key);
        if (isUnique(plan, columns)) {
            return plan.withKey(columns);
        }
        PlanNode latest = new PlanNode.LatestByKey(lastId(plan.root()) + 1, plan.root(), columns, plan.appendOnly());
        return new Plan(latest, plan.schema(), false, columns, plan.timeZone(), plan.schedule());
    }

    /** Whether it is known that no two rows of the result agree on these columns. */
    public static boolean isUnique(Plan plan, List<Integer> columns) {
        BitSet known = new BitSet();
        columns.forEach(known::set);
        return (plan.key() != null && columns.containsAll(plan.key()))
                || new UniqueKeys(scan -> null).isUnique(plan.root(), known);
    }

    /**
     * An append-only plan of a query's changes.
     *
     * @param marked whether every change is a row, with {@code _op} and {@code _epoch} added; otherwise only new versions are
     * @throws FreshetException if the query has a column named like one of those to add
     */
    public static Plan history(Plan plan, boolean marked) {
        if (plan.appendOnly() && !marked) {
            return plan;
        }
        List<Field> fields = new ArrayList<>(plan.schema().fields());
        for (Field mark : marked ? MARKS : List.<Field>of()) {
            if (plan.schema().names().stream().anyMatch(mark.name()::equalsIgnoreCase)) {
                throw new FreshetException(
                        ErrorCode.ALREADY_EXISTS,
                        "a history of changes adds the column \"%s\", which the query already has; rename it with AS"
                                .formatted(mark.name()));
            }
            fields.add(mark);
        }
        PlanNode history = new PlanNode.History(lastId(plan.root()) + 1, plan.root(), plan.key(), marked);
        return new Plan(history, new Schema(fields), true, null, plan.timeZone(), plan.schedule());
    }

    private static int lastId(PlanNode node) {
        int own = node instanceof PlanNode.Stateful stateful ? stateful.id() : 0;
        return node.inputs().stream().mapToInt(SinkPlans::lastId).reduce(own, Math::max);
    }
}
