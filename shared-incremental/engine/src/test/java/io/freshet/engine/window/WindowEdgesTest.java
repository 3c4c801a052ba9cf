package io.freshet.engine.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rows are an order and a value. */
class WindowEdgesTest {
    private static final List<SortKey> ORDER = List.of(new SortKey(0, false, false));

    @TempDir
    Path directory;

    @Test
    void floatingSumsAreExactAndARemovalUndoesThem() {
        try (RunningOperation running = start(Type.BIGINT, Type.DOUBLE, "sum", Frame.DEFAULT, ZoneOffset.UTC)) {
            assertThat(running.step(List.of(
                            WeightedRow.of(1, 1L, 1e300), WeightedRow.of(1, 2L, 0.1), WeightedRow.of(1, 3L, -1e300))))
                    .containsKey(List.of(3L, -1e300, 0.1));
            assertThat(running.step(List.of(WeightedRow.of(-1, 1L, 1e300)))).containsKey(List.of(2L, 0.1, 0.1));
        }
    }

    @Test
    void aSumOutOfRangeIsNullAndReported() {
        try (RunningOperation running = start(Type.BIGINT, Type.DOUBLE, "sum", Frame.DEFAULT, ZoneOffset.UTC)) {
            assertThat(running.step(List.of(WeightedRow.of(2, 1L, Double.MAX_VALUE))))
                    .isEqualTo(Map.of(Arrays.asList(1L, Double.MAX_VALUE, null), 2L));
            assertThat(running.errors().get(0).reason()).contains("out of range");
        }
    }

    @Test
    void rangeOffsetsNeitherOverflowNorRound() {
        Frame frame = new Frame(
                true, edge(Side.FOLLOWING, "0.5", Type.decimal(2, 1)), edge(Side.FOLLOWING, "9", Type.INTEGER), false);
        try (RunningOperation running = start(Type.BIGINT, Type.BIGINT, "count", frame, ZoneOffset.UTC)) {
            assertThat(running.step(
                            List.of(WeightedRow.of(1, Long.MAX_VALUE - 1, 0L), WeightedRow.of(1, Long.MAX_VALUE, 0L))))
                    .containsOnlyKeys(List.of(List.of(Long.MAX_VALUE - 1, 0L, 1L), List.of(Long.MAX_VALUE, 0L, 0L)));
        }
    }

    @Test
    void monthsAtTheEndOfAMonthAndAcrossAClockChangeFollowTheCalendar() {
        ZoneId zone = ZoneId.of("Europe/Paris");
        Edge month = edge(Side.PRECEDING, "1 month", Type.INTERVAL);
        for (int seed = 0; seed < 10; seed++) {
            boolean since = seed % 2 == 0;
            Random random = new Random(seed);
            RandomChanges table = new RandomChanges(
                    random,
                    false,
                    () -> List.of(
                            ZonedDateTime.of(2023, 2 + random.nextInt(2), 25, 0, 0, 0, 0, zone)
                                    .plusHours(random.nextInt(7 * 24))
                                    .toInstant(),
                            0L));
            Frame frame = since
                    ? new Frame(true, month, Edge.CURRENT_ROW, false)
                    : new Frame(true, Edge.UNBOUNDED, month, false);
            try (RunningOperation running = start(Type.TIMESTAMPTZ, Type.BIGINT, "count", frame, zone)) {
                for (int step = 0; step < 25; step++) {
                    Map<List<Object>, Long> actual = running.step(table.next(step == 0 ? 100 : 2));
                    List<Instant> times = table.rows().stream()
                            .map(row -> (Instant) row.get(0))
                            .toList();
                    assertThat(actual)
                            .isEqualTo(RandomChanges.counted(times.stream()
                                    .map(time -> {
                                        Instant edge =
                                                time.atZone(zone).minusMonths(1).toInstant();
                                        return List.<Object>of(
                                                time,
                                                0L,
                                                times.stream()
                                                        .filter(other -> since
                                                                ? !other.isBefore(edge) && !other.isAfter(time)
                                                                : !other.isAfter(edge))
                                                        .count());
                                    })
                                    .toList()));
                }
            }
        }
    }

    @Test
    void refusesOffsetsThatDoNotSuitTheOrder() {
        assertThatThrownBy(() -> check(Type.VARCHAR, "1", Type.INTEGER))
                .hasMessageContaining("RANGE over a column of type VARCHAR");
        assertThatThrownBy(() -> check(Type.DATE, "-1 day", Type.INTERVAL)).hasMessageContaining("negative");
        assertThatThrownBy(() -> check(Type.BIGINT, null, Type.INTEGER)).hasMessageContaining("NULL");
    }

    private static void check(Type order, String offset, Type type) {
        spec(Type.BIGINT, "sum", new Frame(true, edge(Side.PRECEDING, offset, type), Edge.CURRENT_ROW, false))
                .checkFrames(List.of(order, Type.BIGINT));
    }

    private static Edge edge(Side side, String offset, Type type) {
        return new Edge(side, new Expression.Literal(offset, type));
    }

    private static WindowFunctions spec(Type value, String function, Frame frame) {
        return new WindowFunctions(
                ORDER,
                List.of(new WindowCall(
                        function,
                        List.of(1),
                        0,
                        null,
                        false,
                        false,
                        frame,
                        AggregateFunctions.resultType(function, List.of(value)))));
    }

    private RunningOperation start(Type order, Type value, String function, Frame frame, ZoneId zone) {
        return new RunningOperation(
                new PlanNode.Operation(
                        spec(value, function, frame),
                        RunningOperation.operand(List.of(order, value), List.of(), List.of(0, 1), false)),
                1,
                RunningOperation.AMPLE,
                directory,
                zone);
    }
}
