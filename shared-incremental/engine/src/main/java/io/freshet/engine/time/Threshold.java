package io.freshet.engine.time;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.Bound;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.row.RowCodec;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Shows each row on one side of a bound that rises. The operand is partitioned by its first argument, the row's time. A
 * second argument, if there is one, exempts the rows for which it is true. A step costs its input plus the rows passed.
 *
 * @param bound absent until the optimizer has found the watermark of a {@link Mode#CLOSE}
 */
public record Threshold(Mode mode, @Nullable Bound bound) implements OperatorSpec {
    /** What becomes of a row when the bound passes its time. */
    public enum Mode {
        /** It goes. */
        EXPIRE,
        /** It appears. */
        AWAIT,
        /** It appears, and is final: later changes at that time are dropped. */
        CLOSE
    }

    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        return new Running(node.operand(0), mode, new Timers(context, "rows"), zone);
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return mode == Mode.CLOSE || (mode == Mode.AWAIT && node.operand(0).appendOnly());
    }

    @Override
    public boolean isUnique(PlanNode.Operation node, BitSet known, BiPredicate<Integer, BitSet> inputs) {
        return inputs.test(0, known);
    }

    @Override
    public String title(List<List<String>> arguments) {
        String time = arguments.get(0).get(0);
        return switch (mode) {
            case EXPIRE -> "Expire rows as the clock passes " + time;
            case AWAIT -> "Hold rows until the clock passes " + time;
            case CLOSE -> "Emit rows when the watermark passes " + time;
        };
    }

    @Override
    public String state(PlanNode.Operation node) {
        return "bounded by time, the rows that are yet to be passed";
    }

    private static final class Running implements Operator {
        private final PlanNode.Operand operand;
        private final Mode mode;
        private final Timers timers;
        private final LateRows late;
        private final RowCodec keyCodec;
        private final RowCodec rowCodec;

        Running(PlanNode.Operand operand, Mode mode, Timers timers, ZoneId zone) {
            this.operand = operand;
            this.mode = mode;
            this.timers = timers;
            late = new LateRows(operand.input().types(), operand.arguments().get(0), zone);
            keyCodec = new RowCodec(operand.keyTypes());
            rowCodec = new RowCodec(operand.input().types());
        }

        @Override
        public DeltaStream step(Step step, List<DeltaStream> inputs) {
            Marks marks = Marks.of(step);
            Supplier<DeltaStream> passed = () -> timers.takeBefore(marks.now(0), entries -> {
                Delta rows = new Delta(entries.size(), rowCodec.decode(entries.rows()), entries.weights());
                return mode == Mode.EXPIRE ? rows.negate() : rows;
            });
            Supplier<DeltaStream> report = Deltas.silently(() -> step.report(new Due(List.of(timers.earliest()))));
            return mode == Mode.CLOSE
                    ? Deltas.phases(
                            Deltas.silently(
                                    () -> inputs.get(0).forEach(delta -> holdAll(delta, marks.before(0), step))),
                            passed,
                            report)
                    : Deltas.phases(passed, () -> inputs.get(0).map(delta -> sort(delta, marks.now(0))), report);
        }

        private void holdAll(Delta delta, long bound, Step step) {
            Delta timely = late.drop(delta, bound, step);
            Column times = timely.column(late.timeColumn());
            hold(Deltas.where(timely, row -> {
                if (times.isNull(row)) {
                    late.report(timely, row, "no watermark passes a NULL time", step);
                }
                return !times.isNull(row);
            }));
        }

        /** Holds the rows that the bound has yet to pass, and gives those that show now. */
        private Delta sort(Delta delta, long bound) {
            LongColumn times = (LongColumn) delta.column(late.timeColumn());
            LongColumn exemptions = operand.arguments().size() > 1
                    ? (LongColumn) delta.column(operand.arguments().get(1))
                    : null;
            IntPredicate exempt = row -> exemptions != null && !exemptions.isNull(row) && exemptions.get(row) != 0;
            hold(Deltas.where(delta, row -> !exempt.test(row) && !times.isNull(row) && times.get(row) >= bound));
            return Deltas.where(
                    delta,
                    row -> exempt.test(row)
                            || (!times.isNull(row) && (times.get(row) >= bound) == (mode == Mode.EXPIRE)));
        }

        private void hold(Delta delta) {
            timers.add(
                    keyCodec.keys(delta.columns(operand.key()), delta.size()),
                    ((LongColumn) delta.column(late.timeColumn())).values(),
                    rowCodec.encode(delta.columns(), delta.size()),
                    delta.weights());
        }
    }
}
