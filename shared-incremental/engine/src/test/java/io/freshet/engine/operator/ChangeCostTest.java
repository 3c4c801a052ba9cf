package io.freshet.engine.operator;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.aggregate.AggregateFunctions;
import io.freshet.engine.aggregate.Aggregations;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.WeightedRow;
import io.freshet.engine.join.Joins;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.rank.DynamicFilter;
import io.freshet.engine.rank.DynamicFilter.Comparison;
import io.freshet.engine.rank.TopN;
import io.freshet.engine.rank.TopN.Ranking;
import io.freshet.engine.state.PartitionState;
import io.freshet.engine.time.AsOfJoin;
import io.freshet.engine.time.IntervalJoin;
import io.freshet.engine.type.Type;
import io.freshet.engine.window.Frame;
import io.freshet.engine.window.Frame.Edge;
import io.freshet.engine.window.Frame.Side;
import io.freshet.engine.window.WindowCall;
import io.freshet.engine.window.WindowFunctions;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A one-row change touches no more state entries in an input of ten times the size. The rows are a group, which is the same
 * for all, an even number and a value that equals it.
 */
class ChangeCostTest {
    private static final List<Type> TYPES = List.of(Type.BIGINT, Type.BIGINT, Type.BIGINT);
    private static final PlanNode INPUT = new PlanNode.Values(List.of(), TYPES);
    private static final List<SortKey> ASCENDING = List.of(new SortKey(0, false, false));
    private static final int SIZE = 600;
    private static final Frame WHOLE = new Frame(false, Edge.UNBOUNDED, Edge.UNBOUNDED, false);

    private static final LongFunction<List<WeightedRow>> APPEND = size -> List.of(row(1, 2 * size, 5L));
    private static final LongFunction<List<WeightedRow>> PREPEND = size -> List.of(row(1, -1, 5L));
    private static final LongFunction<List<WeightedRow>> INSERT = size -> List.of(row(1, size + 1, 5L));
    private static final LongFunction<List<WeightedRow>> DELETE = size -> List.of(row(-1, size, size));
    private static final LongFunction<List<WeightedRow>> DELETE_FIRST = size -> List.of(row(-1, 0, 0L));
    private static final LongFunction<List<WeightedRow>> MOVE =
            size -> List.of(row(-1, size, size), row(1, size + 5, size));

    @TempDir
    Path directory;

    @Test
    void join() {
        PlanNode.JoinSide side = new PlanNode.JoinSide(INPUT, List.of(1), true, false);
        for (Expression condition : Arrays.asList(null, new Expression.Literal("true", Type.BOOLEAN))) {
            PlanNode.Join join = new PlanNode.Join(1, List.of(side, side), condition, List.of(2, 5));
            assertFlat(
                    "join",
                    (context, size) -> Joins.operator(join, context, ZoneOffset.UTC),
                    ChangeCostTest::rows,
                    false,
                    List.of(INSERT, DELETE));
        }
    }

    @Test
    void aggregate() {
        List<AggregateCall> calls = Stream.of(
                        "count",
                        "sum",
                        "avg",
                        "min",
                        "max",
                        "stddev",
                        "bit_and",
                        "bit_xor",
                        "first_value",
                        "last_value",
                        "any_value",
                        "approx_count_distinct")
                .flatMap(name -> Stream.of(false, true)
                        .map(distinct -> new AggregateCall(
                                name,
                                List.of(2),
                                distinct,
                                null,
                                AggregateFunctions.resultType(name, List.of(Type.BIGINT)))))
                .toList();
        PlanNode.Aggregate node = new PlanNode.Aggregate(1, INPUT, List.of(0), calls, false);
        assertFlat(
                "aggregate",
                (context, size) -> Aggregations.operator(node, context),
                null,
                false,
                List.of(INSERT, DELETE_FIRST));
    }

    @Test
    void topRowsEvenWithALimitThatGrowsToo() {
        for (Ranking ranking : Ranking.values()) {
            assertFlat(
                    ranking,
                    (context, size) -> create(new TopN(ASCENDING, ranking, size / 4, size / 2, false), context),
                    null,
                    false,
                    List.of(PREPEND, DELETE_FIRST, INSERT, APPEND));
        }
        assertFlat(
                "numbered",
                (context, size) -> create(new TopN(ASCENDING, Ranking.RANK, 0, 5, true), context),
                null,
                false,
                List.of(PREPEND, INSERT));
    }

    @Test
    void dynamicFilter() {
        DynamicFilter spec = new DynamicFilter(Comparison.GREATER);
        PlanNode.Operation node = new PlanNode.Operation(
                spec,
                new PlanNode.Operand(INPUT, List.of(), List.of(1), true),
                new PlanNode.Operand(INPUT, List.of(), List.of(1), false));
        for (boolean right : List.of(false, true)) {
            assertFlat(
                    spec,
                    (context, size) -> spec.create(node, context, ZoneOffset.UTC),
                    size -> List.of(row(1, size, size)),
                    right,
                    List.of(MOVE));
        }
    }

    @Test
    void joinsByTime() {
        PlanNode.Operand side = new PlanNode.Operand(INPUT, List.of(0), List.of(1), true);
        Expression always = new Expression.Literal("true", Type.BOOLEAN);
        for (OperatorSpec spec : List.of(
                new IntervalJoin(-3L, 3L, always, true, true),
                new AsOfJoin(false, false, true),
                new AsOfJoin(true, true, false))) {
            for (boolean right : List.of(false, true)) {
                assertFlat(
                        spec,
                        (context, size) ->
                                spec.create(new PlanNode.Operation(spec, side, side), context, ZoneOffset.UTC),
                        ChangeCostTest::rows,
                        right,
                        List.of(INSERT, DELETE));
            }
        }
    }

    @Test
    void ranksAndRunningAggregates() {
        for (String function : List.of("row_number", "rank", "dense_rank", "sum", "count", "avg")) {
            window(function, 0, false, Frame.DEFAULT, List.of(APPEND, MOVE));
        }
        window("sum", 0, false, new Frame(false, Edge.CURRENT_ROW, Edge.UNBOUNDED, true), List.of(PREPEND, MOVE));
        window("percent_rank", 0, false, Frame.DEFAULT, List.of(MOVE));
        window("cume_dist", 0, false, Frame.DEFAULT, List.of(MOVE));
    }

    @Test
    void callsWhoseResultsChangeOnlyNearby() {
        List<LongFunction<List<WeightedRow>>> changes = List.of(APPEND, INSERT, DELETE, MOVE);
        for (boolean ignoreNulls : List.of(false, true)) {
            window("lag", 2, ignoreNulls, Frame.DEFAULT, changes);
            window("lead", 1, ignoreNulls, Frame.DEFAULT, changes);
        }
        window("ntile", 4, false, Frame.DEFAULT, changes);
        for (String function : List.of("first_value", "last_value", "nth_value", "min", "max")) {
            window(function, 3, false, Frame.DEFAULT, changes);
            window(function, 3, false, WHOLE, List.of(INSERT, DELETE));
        }
        Expression.Literal five = new Expression.Literal("5", Type.BIGINT);
        for (boolean range : List.of(false, true)) {
            Frame frame = new Frame(range, new Edge(Side.PRECEDING, five), new Edge(Side.FOLLOWING, five), true);
            window("sum", 0, false, frame, changes);
            window("max", 0, false, frame, changes);
        }
        window("sum", 0, false, WHOLE, List.of(MOVE));
    }

    private void window(
            String function,
            long constant,
            boolean ignoreNulls,
            Frame frame,
            List<LongFunction<List<WeightedRow>>> changes) {
        Type type =
                switch (function) {
                    case "percent_rank", "cume_dist" -> Type.DOUBLE;
                    case "sum", "avg" -> AggregateFunctions.resultType(function, List.of(Type.BIGINT));
                    default -> Type.BIGINT;
                };
        WindowCall call = new WindowCall(function, List.of(1), constant, null, false, ignoreNulls, frame, type);
        assertFlat(
                call,
                (context, size) -> create(new WindowFunctions(ASCENDING, List.of(call)), context),
                null,
                false,
                changes);
    }

    private static Operator create(OperatorSpec spec, OperatorContext context) {
        return spec.create(
                new PlanNode.Operation(spec, new PlanNode.Operand(INPUT, List.of(0), List.of(1, 2), true)),
                context,
                ZoneOffset.UTC);
    }

    private void assertFlat(
            Object name,
            BiFunction<OperatorContext, Long, Operator> factory,
            LongFunction<List<WeightedRow>> second,
            boolean changeSecond,
            List<LongFunction<List<WeightedRow>>> changes) {
        List<Long> small = costs(factory, second, changeSecond, changes, SIZE);
        assertThat(small).as("entries touched by %s", name).allMatch(cost -> cost > 0 && cost < SIZE / 4);
        assertThat(costs(factory, second, changeSecond, changes, 10 * SIZE))
                .as("entries touched by %s", name)
                .isEqualTo(small);
    }

    /** The entries that each change touches, and then those that undoing it does. */
    private List<Long> costs(
            BiFunction<OperatorContext, Long, Operator> factory,
            LongFunction<List<WeightedRow>> second,
            boolean changeSecond,
            List<LongFunction<List<WeightedRow>>> changes,
            long size) {
        Scratch scratch = new Scratch(new MemoryBudget(RunningOperation.AMPLE), directory);
        try (PartitionState real = PartitionState.transientState(scratch)) {
            CountingState state = new CountingState(real);
            try (Operator operator = factory.apply(new OperatorContext(0, 1, state, scratch), size)) {
                run(operator, true, rows(size), second == null ? List.of() : second.apply(size));
                List<Long> costs = new ArrayList<>();
                for (LongFunction<List<WeightedRow>> change : changes) {
                    for (int sign : List.of(1, -1)) {
                        List<WeightedRow> rows = change.apply(size).stream()
                                .map(row -> new WeightedRow(row.values(), sign * row.weight()))
                                .toList();
                        long before = state.touched();
                        run(operator, false, changeSecond ? List.of() : rows, changeSecond ? rows : List.of());
                        costs.add(state.touched() - before);
                    }
                }
                return costs;
            }
        }
    }

    private static void run(Operator operator, boolean first, List<WeightedRow> left, List<WeightedRow> right) {
        operator.step(
                        new SimpleStep(1, first, false),
                        List.of(
                                WeightedRow.stream(TYPES, left, Delta.BATCH_ROWS),
                                WeightedRow.stream(TYPES, right, Delta.BATCH_ROWS)))
                .toList();
    }

    private static List<WeightedRow> rows(long size) {
        return LongStream.range(0, size)
                .mapToObj(index -> row(1, 2 * index, 2 * index))
                .toList();
    }

    private static WeightedRow row(long weight, long number, long value) {
        return WeightedRow.of(weight, 0L, number, value);
    }
}
