package io.freshet.engine.rank;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Type;
import io.freshet.engine.window.Frame;
import io.freshet.engine.window.WindowCall;
import io.freshet.engine.window.WindowFunctions;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Top-N with a rank column: a window function over the top rows alone, which then drops those before the offset. */
final class NumberedTopRows implements Operator {
    private final long offset;
    private final Operator top;
    private final Operator numbering;

    NumberedTopRows(TopN spec, PlanNode.Operand operand, OperatorContext context, ZoneId zone) {
        offset = spec.offset();
        top = new TopRows(new TopN(spec.order(), spec.ranking(), 0, spec.last(), false), operand, context);
        if (spec.last() == 1) {
            numbering = (step, inputs) -> inputs.get(0).map(NumberedTopRows::rankedFirst);
            return;
        }
        WindowFunctions window = new WindowFunctions(
                spec.order(),
                List.of(new WindowCall(spec.function(), List.of(), 0, null, false, false, Frame.DEFAULT, Type.BIGINT)));
        numbering = window.create(
                new PlanNode.Operation(
                        window, new PlanNode.Operand(operand.input(), operand.key(), operand.arguments(), true)),
                context,
                zone);
    }

    @Override
    public DeltaStream step(Step step, List<DeltaStream> inputs) {
        DeltaStream numbered = numbering.step(step, List.of(top.step(step, inputs)));
        return offset == 0 ? numbered : numbered.map(this::pastOffset);
    }

    private static Delta rankedFirst(Delta delta) {
        long[] ones = new long[delta.size()];
        Arrays.fill(ones, 1);
        List<Column> columns = new ArrayList<>(delta.columns());
        columns.add(new LongColumn(ones.length, null, ones));
        return delta.withColumns(columns);
    }

    private Delta pastOffset(Delta delta) {
        LongColumn ranks = (LongColumn) delta.column(delta.columns().size() - 1);
        int[] kept = IntStream.range(0, delta.size())
                .filter(row -> ranks.get(row) > offset)
                .toArray();
        return delta.take(kept, kept.length);
    }

    @Override
    public void close() {
        top.close();
        numbering.close();
    }
}
