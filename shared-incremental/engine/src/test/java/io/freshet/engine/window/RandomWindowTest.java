package io.freshet.engine.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.aggregate.AggregateFunctions;
import io.freshet.engine.data.WeightedRow;
import io.freshet.engine.operator.RandomChanges;
import io.freshet.engine.operator.RunningOperation;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.type.Type;
import io.freshet.engine.window.Frame.Edge;
import io.freshet.engine.window.Frame.Side;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RandomWindowTest {
    private static final List<String> FUNCTIONS = List.of(
            "row_number",
            "rank",
            "dense_rank",
            "percent_rank",
            "cume_dist",
            "ntile",
            "lag",
            "lead",
            "first_value",
            "last_value",
            "nth_value",
            "count",
            "sum",
            "sum",
            "min",
            "max",
            "array_agg",
            "string_agg");

    @TempDir
    Path directory;

    @Test
    void equalsTheDefinitionsAfterEveryStep() {
        for (int seed = 0; seed < Integer.getInteger("seeds", 200); seed++) {
            Random random = new Random(seed);
            List<SortKey> order = random.nextInt(12) == 0
                    ? List.of()
                    : List.of(new SortKey(0, random.nextBoolean(), random.nextBoolean()));
            WindowFunctions spec = new WindowFunctions(
                    order,
                    Stream.generate(() -> call(random, !order.isEmpty()))
                            .limit(random.nextBoolean() ? 1 : 1 + random.nextInt(4))
                            .toList());
            boolean grouped = random.nextInt(3) == 0;
            int spread = random.nextBoolean() ? 8 : 60;
            RandomChanges table = new RandomChanges(
                    random,
                    false,
                    () -> Arrays.asList(
                            grouped ? RandomChanges.number(random, 2) : null,
                            RandomChanges.number(random, spread),
                            random.nextInt(4) == 0 ? null : RandomChanges.number(random, 6),
                            random.nextInt(9) == 0 ? null : random.nextBoolean(),
                            "t" + random.nextInt(2)));
            PlainWindow plain = new PlainWindow(spec);
            try (RunningOperation running = new RunningOperation(
                    new PlanNode.Operation(
                            spec,
                            RunningOperation.operand(
                                    PlainWindow.TYPES, grouped ? List.of(0) : List.of(), PlainWindow.ARGUMENTS, false)),
                    1,
                    RunningOperation.AMPLE,
                    directory)) {
                for (int step = 0; step < 20; step++) {
                    List<WeightedRow> changes =
                            step == 16 ? table.removeAll() : table.next(step == 2 ? 60 : random.nextInt(6));
                    assertThat(running.step(changes))
                            .as("seed %d, step %d, %s", seed, step, spec)
                            .isEqualTo(plain.result(table.rows()));
                    if (step % 7 == 6) {
                        running.restart(random.nextBoolean() ? 1 : 3);
                    }
                }
            }
        }
    }

    private static WindowCall call(Random random, boolean ordered) {
        String function = FUNCTIONS.get(random.nextInt(FUNCTIONS.size()));
        boolean range = random.nextBoolean();
        Frame frame = new Frame(
                range, edge(random, ordered || !range), edge(random, ordered || !range), random.nextInt(3) == 0);
        Integer filter = random.nextInt(3) == 0 ? 2 : null;
        boolean distinct = random.nextInt(4) == 0;
        List<Integer> value = List.of(1);
        return switch (function) {
            case "row_number", "rank", "dense_rank" ->
                new WindowCall(function, List.of(), 0, null, false, false, frame, Type.BIGINT);
            case "percent_rank", "cume_dist" ->
                new WindowCall(function, List.of(), 0, null, false, false, frame, Type.DOUBLE);
            case "ntile" ->
                new WindowCall(
                        function,
                        List.of(),
                        random.nextInt(5) == 0 ? 5000 : 1 + random.nextInt(6),
                        null,
                        false,
                        false,
                        frame,
                        Type.BIGINT);
            case "lag", "lead" ->
                new WindowCall(
                        function,
                        random.nextBoolean() ? value : List.of(1, 1),
                        random.nextInt(6) - 2,
                        null,
                        false,
                        random.nextBoolean(),
                        frame,
                        Type.INTEGER);
            case "first_value", "last_value", "nth_value" ->
                new WindowCall(
                        function,
                        value,
                        random.nextInt(6) == 0 ? 33 : 1 + random.nextInt(3),
                        null,
                        false,
                        random.nextBoolean(),
                        frame,
                        Type.INTEGER);
            case "count" ->
                new WindowCall(
                        function,
                        distinct || random.nextBoolean() ? value : List.of(),
                        0,
                        filter,
                        distinct,
                        false,
                        frame,
                        Type.BIGINT);
            case "array_agg" ->
                new WindowCall(function, value, 0, filter, false, false, frame, Type.array(Type.INTEGER));
            case "string_agg" -> new WindowCall(function, List.of(3, 3), 0, filter, false, false, frame, Type.VARCHAR);
            default ->
                new WindowCall(
                        function,
                        value,
                        0,
                        filter,
                        distinct,
                        false,
                        frame,
                        AggregateFunctions.resultType(function, List.of(Type.INTEGER)));
        };
    }

    private static Edge edge(Random random, boolean offsets) {
        return switch (random.nextInt(offsets ? 5 : 3)) {
            case 0, 1 -> Edge.UNBOUNDED;
            case 2 -> Edge.CURRENT_ROW;
            default ->
                new Edge(
                        random.nextBoolean() ? Side.PRECEDING : Side.FOLLOWING,
                        new Expression.Literal(String.valueOf(random.nextInt(6)), Type.BIGINT));
        };
    }
}
