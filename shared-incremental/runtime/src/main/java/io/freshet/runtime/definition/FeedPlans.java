package io.freshet.runtime.definition;

import io.freshet.engine.capture.BlockDecoding;
import io.freshet.engine.capture.Capture;
import io.freshet.engine.capture.LogSource;
import io.freshet.engine.keyed.Upserts;
import io.freshet.engine.plan.Bound;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.Schedule;
import io.freshet.engine.plan.Watermark;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.sql.statement.ObjectKind;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The plans of tables that a connector fills. One with more columns at the end can go on from the state of one with fewer. */
public final class FeedPlans {
    private static final String ZONE = "UTC";

    private FeedPlans() {}

    /** The table of all a source's rows; or, if it has a primary key, of the last row of each key. */
    public static Plan of(SourceDefinition source) {
        Schema columns = source.spec().schema();
        List<Integer> key = source.spec().key().stream().map(columns::indexOf).toList();
        PlanNode rows = scan(source.id(), source.columns());
        if (key.isEmpty()) {
            Watermark watermark = source.watermark();
            Schedule schedule = watermark == null
                    ? Schedule.NONE
                    : new Schedule(
                            Map.of(), Map.of(watermark.column(), new Bound.Input(source.id(), watermark.column())));
            return new Plan(rows, columns, true, null, ZONE, schedule);
        }
        PlanNode table = source.form() == SourceDefinition.Form.KEYED
                ? Upserts.over(rows, columns, key)
                : new PlanNode.LatestByKey(0, rows, key, true);
        return new Plan(table, columns, false, key, ZONE);
    }

    /** The table of a capture, which has this kind and name. */
    public static Plan of(String sourceId, Capture capture, ObjectKind kind, String name) {
        PlanNode changes = new PlanNode.Operation(
                1,
                List.of(new PlanNode.Operand(about(sourceId, capture.id()), List.of(), List.of(), false)),
                new BlockDecoding(capture, "ALTER " + kind + " " + name));
        Schema all = capture.columns();
        PlanNode table =
                Upserts.over(changes, about(sourceId, LogSource.truncationsOf(capture.id())), all, capture.key());
        List<Integer> kept = capture.used().stream().map(all::indexOf).toList();
        Schema columns = all.select(kept);
        return new Plan(
                kept.size() == all.size() ? table : select(table, kept),
                columns,
                false,
                capture.table().key().stream().map(columns::indexOf).toList(),
                ZONE);
    }

    /** The sequence and data of a log's rows that have this subject. */
    private static PlanNode about(String sourceId, String subject) {
        Expression matches = new Expression.Call(
                "=",
                List.of(new Expression.ColumnRef(0, Type.VARCHAR), new Expression.Literal(subject, Type.VARCHAR)),
                Type.BOOLEAN);
        return select(new PlanNode.Filter(scan(sourceId, LogSource.COLUMNS), matches), List.of(1, 2));
    }

    private static PlanNode select(PlanNode input, List<Integer> columns) {
        return new PlanNode.Project(
                input,
                columns.stream()
                        .<Expression>map(column ->
                                new Expression.ColumnRef(column, input.types().get(column)))
                        .toList());
    }

    private static PlanNode scan(String id, Schema columns) {
        return new PlanNode.Scan(id, IntStream.range(0, columns.size()).boxed().toList(), columns.types());
    }
}
