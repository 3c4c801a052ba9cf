package io.freshet.engine.time;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.data.InputError;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.Bound;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Drops and reports the rows of one input whose time an operator has already closed or freed. */
record LateRows(List<Type> types, int timeColumn, ZoneId zone) {
    Delta drop(Delta delta, long bound, Step step) {
        if (bound == Bound.NONE) {
            return delta;
        }
        LongColumn times = (LongColumn) delta.column(timeColumn);
        return Deltas.where(delta, row -> {
            boolean late = !times.isNull(row) && times.get(row) < bound;
            if (late) {
                report(
                        delta,
                        row,
                        "the watermark has passed " + TextForms.format(types.get(timeColumn), times, row, zone),
                        step);
            }
            return !late;
        });
    }

    void report(Delta delta, int row, String cause, Step step) {
        String payload = IntStream.range(0, types.size())
                .mapToObj(column -> Objects.requireNonNullElse(
                        TextForms.format(types.get(column), delta.column(column), row, zone), "NULL"))
                .collect(Collectors.joining(", ", "(", ")"));
        step.reportError(new InputError(
                "late row",
                null,
                cause + ", so this " + (delta.weight(row) < 0 ? "removal" : "row") + " was dropped",
                payload));
    }
}
