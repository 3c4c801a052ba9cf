package io.freshet.engine.time;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.OperatorFactory;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.Bound;
import io.freshet.engine.plan.Watermark;
import io.freshet.engine.source.SplitReader;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads a source's splits, and reports the greatest event time of each lane.
 *
 * @param position where the watermark's column is among those that are read
 * @param byLane whether to tell lanes apart, which takes reading their splits one after another; otherwise all are lane 0
 */
public record EventTimes(SplitReader.Factory readers, Watermark watermark, int position, boolean byLane)
        implements OperatorFactory {
    /** By lane that was read, its greatest time that is not too far ahead of the clock, or {@link Bound#NONE}. */
    public record Report(Map<Integer, Long> greatest) implements Serializable {}

    @Override
    public Operator create(OperatorContext context) {
        SplitReader reader = readers.create();
        return new Operator() {
            @Override
            public DeltaStream step(Step step, List<DeltaStream> inputs) {
                Long skew = watermark.maxSkewMicros();
                long limit = skew == null ? Long.MAX_VALUE : step.clockMicros() + skew;
                Map<Integer, Long> greatest = new HashMap<>();
                step.report(new Report(greatest));
                return DeltaStream.concat(
                        byLane ? Lists.partition(step.splits(), 1) : List.of(step.splits()), splits -> {
                            int lane = byLane ? splits.get(0).lane() : 0;
                            greatest.putIfAbsent(lane, Bound.NONE);
                            return reader.read(splits, step::reportError).map(delta -> {
                                greatest.merge(lane, greatest(delta, limit), Math::max);
                                return delta;
                            });
                        });
            }

            @Override
            public void close() {
                reader.close();
            }
        };
    }

    private long greatest(Delta delta, long limit) {
        LongColumn times = (LongColumn) delta.column(position);
        long greatest = Bound.NONE;
        for (int row = 0; row < delta.size(); row++) {
            if (!times.isNull(row) && delta.weight(row) > 0 && times.get(row) <= limit) {
                greatest = Math.max(greatest, times.get(row));
            }
        }
        return greatest;
    }
}
