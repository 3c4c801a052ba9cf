package io.freshet.benchmarks;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.join.Joins;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.state.PartitionState;
import io.freshet.engine.type.Schema;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;

/**
 * Joins two shuffled streams one to one, each with half the rows. The peer is a symmetric hash join of rows that are
 * already objects: it copies no value, and could neither spill nor checkpoint.
 */
public class JoinMicro extends Micro {
    private static final List<Integer> COLUMNS = List.of(0, 2, 3, 8);

    private final List<List<List<Object>>> events = new ArrayList<>();
    private final List<List<Delta>> batches = new ArrayList<>();
    private Schema schema = Schema.of();

    @Setup
    public void generate() {
        schema = payments().schema().select(COLUMNS);
        for (int side = 0; side < 2; side++) {
            List<List<Object>> shuffled = new ArrayList<>();
            events(payments(), rows / 2)
                    .forEach(event ->
                            shuffled.add(COLUMNS.stream().map(event::get).toList()));
            Collections.shuffle(shuffled, new Random(side));
            events.add(shuffled);
            batches.add(batches(schema, shuffled));
        }
    }

    @Benchmark
    public long freshet() throws IOException {
        PlanNode.JoinSide side =
                new PlanNode.JoinSide(new PlanNode.Scan("payment", COLUMNS, schema.types()), List.of(0), false, true);
        List<Integer> outputs = IntStream.range(0, 2 * schema.size()).boxed().toList();
        Scratch scratch = new Scratch(new MemoryBudget(Long.MAX_VALUE), folder());
        LongAdder pairs = new LongAdder();
        try (PartitionState state = PartitionState.transientState(scratch);
                Operator join = Joins.operator(
                        new PlanNode.Join(1, List.of(side, side), null, outputs),
                        new OperatorContext(0, 1, state, scratch),
                        ZoneOffset.UTC)) {
            for (int step = 0; step < batches.get(0).size(); step++) {
                List<DeltaStream> inputs = List.of(
                        DeltaStream.of(List.of(batches.get(0).get(step))),
                        DeltaStream.of(List.of(batches.get(1).get(step))));
                join.step(new SimpleStep(step, step == 0, false), inputs).forEach(delta -> pairs.add(delta.size()));
            }
        }
        return checked(2 * pairs.sum());
    }

    @Benchmark
    public long javaHashMaps() {
        List<Map<Object, List<List<Object>>>> stored = List.of(new HashMap<>(), new HashMap<>());
        List<List<Object>> pairs = new ArrayList<>();
        for (int row = 0; row < rows; row++) {
            int side = row % 2;
            List<Object> event = events.get(side).get(row / 2);
            stored.get(side)
                    .computeIfAbsent(event.get(0), key -> new ArrayList<>(1))
                    .add(event);
            for (List<Object> match : stored.get(1 - side).getOrDefault(event.get(0), List.of())) {
                List<Object> pair = new ArrayList<>(event);
                pair.addAll(match);
                pairs.add(pair);
            }
        }
        return checked(2L * pairs.size());
    }
}
