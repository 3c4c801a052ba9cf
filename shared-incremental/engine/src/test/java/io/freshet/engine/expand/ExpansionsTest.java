package io.freshet.engine.expand;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.WeightedRow;
import io.freshet.engine.expand.SetFunction.Form;
import io.freshet.engine.operator.RandomChanges;
import io.freshet.engine.operator.RunningOperation;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Type;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExpansionsTest {
    private static final Type ARRAY = Type.array(Type.BIGINT);
    private static final Type MAP = Type.map(Type.VARCHAR, Type.BIGINT);

    @TempDir
    Path directory;

    @Test
    void zipsArraysMapsAndSeriesLikeARecomputation() {
        List<Type> types = List.of(Type.BIGINT, ARRAY, MAP, Type.BIGINT, Type.BIGINT, Type.BIGINT);
        for (int seed = 0; seed < 12; seed++) {
            Random random = new Random(seed);
            SetReturning spec = new SetReturning(
                    List.of(
                            new SetFunction(Form.ELEMENTS, ARRAY),
                            new SetFunction(Form.MEMBERS, MAP),
                            new SetFunction(Form.SERIES, Type.BIGINT)),
                    seed % 2 == 0,
                    seed % 4 < 2);
            RandomChanges table = new RandomChanges(
                    random,
                    false,
                    () -> Arrays.asList(
                            RandomChanges.number(random, 50),
                            random.nextInt(4) == 0
                                    ? null
                                    : Stream.generate(() -> RandomChanges.number(random, 5))
                                            .limit(random.nextInt(3))
                                            .toList(),
                            random.nextInt(4) == 0
                                    ? null
                                    : IntStream.range(0, random.nextInt(3))
                                            .mapToObj(key -> Arrays.asList("k" + key, RandomChanges.number(random, 5)))
                                            .toList(),
                            RandomChanges.number(random, 9),
                            RandomChanges.number(random, 9),
                            random.nextBoolean() ? 2L : -3L));
            try (RunningOperation running = start(spec, types, List.of(1, 2, 3, 4, 5), ZoneOffset.UTC)) {
                for (int step = 0; step < 10; step++) {
                    assertThat(running.step(table.next(15)))
                            .isEqualTo(RandomChanges.counted(table.rows().stream()
                                    .flatMap(row -> zipped(spec, row).stream())
                                    .toList()));
                }
            }
        }
    }

    private static List<List<Object>> zipped(SetReturning spec, List<Object> row) {
        List<?> array = row.get(1) instanceof List<?> list ? list : List.of();
        List<?> map = row.get(2) instanceof List<?> list ? list : List.of();
        List<Long> series = new ArrayList<>();
        if (row.get(3) instanceof Long start && row.get(4) instanceof Long stop && row.get(5) instanceof Long step) {
            LongStream.iterate(start, value -> (stop - value) * step >= 0, value -> value + step)
                    .forEach(series::add);
        }
        int length = Math.max(array.size(), Math.max(map.size(), series.size()));
        List<List<Object>> rows = new ArrayList<>();
        for (int index = 0; index < Math.max(length, spec.outer() ? 1 : 0); index++) {
            List<Object> result = new ArrayList<>(Arrays.asList(row.get(0), null, null, null, null, null));
            result.add(index < array.size() ? array.get(index) : null);
            result.addAll(index < map.size() ? (List<?>) map.get(index) : Arrays.asList(null, null));
            result.add(index < series.size() ? series.get(index) : null);
            if (spec.ordinality()) {
                result.add(length == 0 ? null : (Object) (index + 1L));
            }
            rows.add(result);
        }
        return rows;
    }

    @Test
    void aSeriesOfDaysFollowsTheClocksOfItsZone() {
        ZoneId paris = ZoneId.of("Europe/Paris");
        ZonedDateTime start = ZonedDateTime.of(2024, 3, 29, 12, 0, 0, 0, paris);
        assertThat(series(
                        Type.TIMESTAMPTZ,
                        paris,
                        start.toInstant(),
                        start.plusDays(3).toInstant(),
                        new Interval(0, 1, 0)))
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 4)
                        .mapToObj(day -> start.plusDays(day).toInstant())
                        .toList());
    }

    @Test
    void aSeriesOfMonthsStepsFromTheValueBefore() {
        LocalDateTime start = LocalDateTime.of(2023, 3, 31, 0, 0);
        assertThat(series(Type.TIMESTAMP, ZoneOffset.UTC, start, start.minusMonths(3), new Interval(-1, 0, 0)))
                .containsExactlyInAnyOrder(
                        start, start.minusMonths(1), start.minusMonths(1).minusMonths(1));
    }

    @Test
    void aSeriesEndsAtTheLargestInteger() {
        assertThat(series(Type.BIGINT, ZoneOffset.UTC, Long.MAX_VALUE - 2, Long.MAX_VALUE, 2L))
                .containsExactlyInAnyOrder(Long.MAX_VALUE - 2, Long.MAX_VALUE);
    }

    @Test
    void aStepOfZeroIsReportedOrFails() {
        List<WeightedRow> rows = List.of(WeightedRow.of(1, "", 1L, 2L, 0L));
        SimpleStep step = new SimpleStep(1, true, false);
        assertThat(integers(step, rows).toList()).allMatch(delta -> delta.size() == 0);
        assertThat(step.errors()).singleElement().asString().contains("step size cannot equal zero");
        assertThatThrownBy(() -> integers(step.strictly(), rows).toList())
                .hasMessageContaining("step size cannot equal zero");
    }

    @Test
    void aHugeResultComesInSmallBatches() {
        SimpleStep step = new SimpleStep(1, true, false);
        assertThat(integers(step, List.of(WeightedRow.of(1, "", 1L, Long.MAX_VALUE, 1L)))
                        .next()
                        .size())
                .isEqualTo(Delta.BATCH_ROWS);
        assertThat(integers(step, List.of(WeightedRow.of(1, "x".repeat(1 << 20), 1L, Long.MAX_VALUE, 1L)))
                        .next()
                        .size())
                .isBetween(1, 5);
    }

    @Test
    void expandMakesACopyForEachGroupingSet() {
        List<Type> types = List.of(Type.VARCHAR, Type.BIGINT);
        Expand spec = new Expand(List.of(Type.BIGINT, Type.VARCHAR), List.of(List.of(0, 1), List.of(1), List.of()));
        try (RunningOperation running = start(spec, types, List.of(1, 0), ZoneOffset.UTC)) {
            assertThat(running.step(List.of(WeightedRow.of(2, "a", 7L))))
                    .isEqualTo(Map.of(
                            List.of("a", 7L, 7L, "a", 0L),
                            2L,
                            Arrays.asList("a", 7L, null, "a", 1L),
                            2L,
                            Arrays.asList("a", 7L, null, null, 2L),
                            2L));
        }
    }

    @Test
    void repeatMultipliesWeights() {
        try (RunningOperation running =
                start(new Repeat(), List.of(Type.VARCHAR, Type.BIGINT), List.of(1), ZoneOffset.UTC)) {
            assertThat(running.step(List.of(
                            WeightedRow.of(2, "a", 3L),
                            WeightedRow.of(1, "b", -1L),
                            WeightedRow.of(1, "c", null),
                            WeightedRow.of(-1, "a", 3L))))
                    .isEqualTo(Map.of(List.of("a", 3L), 3L));
        }
    }

    private DeltaStream integers(Step step, List<WeightedRow> rows) {
        List<Type> types = List.of(Type.VARCHAR, Type.BIGINT, Type.BIGINT, Type.BIGINT);
        SetReturning spec = new SetReturning(List.of(new SetFunction(Form.SERIES, Type.BIGINT)), false, false);
        return spec.create(
                        new PlanNode.Operation(
                                spec, RunningOperation.operand(types, List.of(), List.of(1, 2, 3), false)),
                        null,
                        ZoneOffset.UTC)
                .step(step, List.of(WeightedRow.stream(types, rows, 10)));
    }

    private List<Object> series(Type type, ZoneId zone, Object... arguments) {
        SetReturning spec = new SetReturning(List.of(new SetFunction(Form.SERIES, type)), false, false);
        try (RunningOperation running =
                start(spec, List.of(type, type, type.isInteger() ? type : Type.INTERVAL), List.of(0, 1, 2), zone)) {
            return running.step(List.of(WeightedRow.of(1, arguments))).keySet().stream()
                    .map(row -> row.get(3))
                    .toList();
        }
    }

    private RunningOperation start(OperatorSpec spec, List<Type> types, List<Integer> arguments, ZoneId zone) {
        return new RunningOperation(
                new PlanNode.Operation(spec, RunningOperation.operand(types, List.of(), arguments, false)),
                1,
                RunningOperation.AMPLE,
                directory,
                zone);
    }
}
