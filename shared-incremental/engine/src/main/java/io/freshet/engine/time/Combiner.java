package io.freshet.engine.time;

import io.freshet.engine.aggregate.Aggregations;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.Deltas;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Bound;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.state.PartitionState;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs a {@link PartialAggregate}. It combines a sample of a step's rows, and goes on only if that has paid. Otherwise
 * each further row leaves as a part of its own, which costs a projection.
 */
final class Combiner implements Operator {
    private static final int SAMPLE_ROWS = 2 * Delta.BATCH_ROWS;
    private static final int RUN_ROWS = 32 * Delta.BATCH_ROWS;
    private static final int RUN_BYTES = 8 << 20;

    /** Combining has paid if a part stands for this many rows. */
    private static final int LEAST_GAIN = 3;

    private final PartialAggregate spec;
    private final List<Integer> arguments;
    private final OperatorContext context;
    private final Evaluator single;

    Combiner(PartialAggregate spec, List<Integer> arguments, OperatorContext context, ZoneId zone) {
        this.spec = spec;
        this.arguments = arguments;
        this.context = context;
        List<Expression> columns = IntStream.range(0, arguments.size())
                .<Expression>mapToObj(
                        column -> new Expression.ColumnRef(column, spec.types().get(column)))
                .toList();
        single = Evaluator.compile(
                Stream.concat(
                                spec.key().stream().map(columns::get),
                                spec.calls().stream().map(call -> PartialAggregate.ofOneRow(call, columns)))
                        .toList(),
                zone);
    }

    /** Aggregates some added rows once, and keeps nothing. */
    static List<Delta> combine(
            List<Delta> rows,
            List<Type> types,
            List<Integer> key,
            List<AggregateCall> calls,
            Step step,
            Scratch scratch) {
        PlanNode.Aggregate node = new PlanNode.Aggregate(0, new PlanNode.Values(List.of(), types), key, calls, true);
        try (PartitionState state = PartitionState.transientState(scratch);
                Operator aggregate = Aggregations.operator(node, new OperatorContext(0, 1, state, scratch))) {
            return aggregate.step(step, List.of(DeltaStream.of(rows))).toList();
        }
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        Run run = new Run(step);
        step.report(new Due(List.of()));
        return Deltas.phases(
                () -> Deltas.flatMap(
                        inputs.get(0), delta -> DeltaStream.of(run.add(delta.withColumns(delta.columns(arguments))))),
                () -> DeltaStream.of(run.flush()));
    }

    private final class Run {
        private final Step step;
        private final long bound;
        private final List<Delta> held = new ArrayList<>();
        private long rows;
        private long bytes;
        private int mostRows = SAMPLE_ROWS;
        private boolean pays = true;

        Run(Step step) {
            this.step = step;
            bound = Marks.of(step).before(0);
        }

        List<Delta> add(Delta delta) {
            if (!pays) {
                return List.of(uncombined(delta));
            }
            List<Delta> parts = new ArrayList<>();
            Delta timely = delta;
            if (bound != Bound.NONE) {
                LongColumn times = (LongColumn) delta.column(0);
                timely = Deltas.where(delta, row -> times.get(row) >= bound);
                if (timely.size() < delta.size()) {
                    parts.add(uncombined(Deltas.where(delta, row -> times.get(row) < bound)));
                }
            }
            held.add(timely);
            rows += timely.size();
            bytes += timely.retainedBytes();
            if (rows >= mostRows
                    || bytes >= Math.min(RUN_BYTES, context.scratch().budget().limit() / 16)) {
                parts.addAll(flush());
            }
            return parts;
        }

        List<Delta> flush() {
            List<Delta> parts = rows == 0
                    ? List.of()
                    : combine(held, spec.types(), spec.key(), spec.calls(), step, context.scratch());
            pays = parts.stream().mapToLong(Delta::size).sum() * LEAST_GAIN <= rows;
            mostRows = RUN_ROWS;
            held.clear();
            rows = 0;
            bytes = 0;
            return parts;
        }

        private Delta uncombined(Delta delta) {
            return delta.withColumns(single.evaluate(delta, step));
        }
    }
}
