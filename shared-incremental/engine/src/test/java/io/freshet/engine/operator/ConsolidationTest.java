package io.freshet.engine.operator;

import static com.google.common.base.Preconditions.checkState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.WeightedRow;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.type.Type;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConsolidationTest {
    private static final List<Type> TYPES = List.of(Type.BIGINT, Type.DOUBLE, Type.VARCHAR);
    private static final List<Double> NUMBERS = Arrays.asList(0.0, -0.0, Double.NaN, null);

    @TempDir
    Path directory;

    private static List<WeightedRow> randomRows(int count) {
        Random random = new Random(count);
        return Stream.generate(() -> WeightedRow.of(
                        random.nextInt(5) - 2, random.nextLong(1 + count / 8), NUMBERS.get(random.nextInt(4)), "text"))
                .limit(count)
                .toList();
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "50, 0", "40000, 0", "40000, 1000000", "40000, 1000000000"})
    void givesEachRowOnceWithItsTotalAndRemovalsFirst(int count, long limit) {
        Scratch scratch = new Scratch(new MemoryBudget(limit), directory);
        List<WeightedRow> input = randomRows(count);
        List<Delta> batches = Consolidation.of(WeightedRow.stream(TYPES, input, 999), TYPES, scratch)
                .toList();
        List<WeightedRow> output = WeightedRow.read(TYPES, DeltaStream.of(batches));

        assertThat(WeightedRow.net(output)).isEqualTo(WeightedRow.net(input)).hasSameSizeAs(output);
        assertThat(Lists.transform(output, row -> Long.signum(row.weight()))).isSorted();
        assertThat(batches).allMatch(batch -> batch.size() <= Delta.BATCH_ROWS);
        assertThat(scratch.budget().used()).isZero();
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void rowsWithoutColumnsAreAllOneRow() {
        DeltaStream input = WeightedRow.stream(List.of(), List.of(WeightedRow.of(5), WeightedRow.of(-2)), 1);
        assertThat(WeightedRow.read(
                        List.of(), Consolidation.of(input, List.of(), new Scratch(new MemoryBudget(0), directory))))
                .containsExactly(WeightedRow.of(3));
    }

    @Test
    void leavingEarlyOrAFailingInputFreesTheMemory() {
        Scratch scratch = new Scratch(new MemoryBudget(1_000_000), directory);
        try (DeltaStream output =
                Consolidation.of(WeightedRow.stream(TYPES, randomRows(40_000), 999), TYPES, scratch)) {
            assertThat(output.next()).isNotNull();
            assertThat(scratch.budget().used()).isPositive();
        }
        assertThat(scratch.budget().used()).isZero();

        DeltaStream failing = WeightedRow.stream(TYPES, randomRows(1000), 999).map(delta -> {
            checkState(delta.size() == 999, "the input broke");
            return delta;
        });
        assertThatThrownBy(() -> Consolidation.of(failing, TYPES, scratch)).hasMessage("the input broke");
        assertThat(scratch.budget().used()).isZero();
    }

    @Test
    void bucketsKeepTheRowsOfAKeyTogetherAndInOrder() {
        List<WeightedRow> input = randomRows(40_000);
        Map<Object, List<WeightedRow>> byKey = new HashMap<>();
        List<Delta> pieces = new Buckets(
                        WeightedRow.stream(TYPES, input, 999),
                        TYPES,
                        List.of(0),
                        new Scratch(new MemoryBudget(0), directory))
                .flatMap(List::of)
                .toList();
        for (Delta piece : pieces) {
            assertThat(piece.size()).isLessThan(input.size() / 10);
            byKey(WeightedRow.read(TYPES, DeltaStream.of(List.of(piece))))
                    .forEach((key, rows) -> assertThat(byKey.put(key, rows)).isNull());
        }
        assertThat(byKey).isEqualTo(byKey(input));
    }

    private static Map<Object, List<WeightedRow>> byKey(List<WeightedRow> rows) {
        return rows.stream().collect(Collectors.groupingBy(row -> row.values().get(0)));
    }
}
