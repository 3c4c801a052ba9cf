package io.freshet.engine.operator;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.WeightedRow;
import io.freshet.engine.type.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScatterTest {
    private static final List<Type> TYPES = List.of(Type.BIGINT);
    private static final List<WeightedRow> ROWS = LongStream.range(0, 3 * Delta.BATCH_ROWS)
            .mapToObj(n -> WeightedRow.of(n % 3 - 1, n))
            .toList();
    private static final Delta DELTA = WeightedRow.delta(TYPES, ROWS);

    @Test
    void eachTargetThatHasRowsGetsThemOnceAndInOrder() {
        int[] targets =
                new Random(1).ints(ROWS.size(), 0, 3).map(target -> 2 * target).toArray();
        Map<Integer, List<WeightedRow>> received = new HashMap<>();
        Scatter.rows(
                DELTA,
                7,
                row -> targets[row],
                (piece, target) -> assertThat(
                                received.put(target, WeightedRow.read(TYPES, DeltaStream.of(List.of(piece)))))
                        .isNull());
        assertThat(received)
                .isEqualTo(IntStream.range(0, ROWS.size())
                        .boxed()
                        .collect(Collectors.groupingBy(
                                row -> targets[row], Collectors.mapping(ROWS::get, Collectors.toList()))));
    }

    @Test
    void aDeltaThatHasOneTargetIsNotCopied() {
        Map<Integer, Delta> received = new HashMap<>();
        Scatter.rows(DELTA, 3, row -> 1, (piece, target) -> received.put(target, piece));
        assertThat(received).containsOnlyKeys(1);
        assertThat(received.get(1)).isSameAs(DELTA);
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "1, 1", "4096, 1", "4097, 2", "12288, 3"})
    void chosenRowsLeaveInAsFewBatchesAsHoldThem(int count, int expected) {
        int[] backwards = IntStream.range(0, ROWS.size())
                .map(row -> ROWS.size() - 1 - row)
                .toArray();
        List<Delta> batches = Scatter.batches(DELTA, backwards, count);
        assertThat(batches).hasSize(expected).allMatch(batch -> batch.size() <= Delta.BATCH_ROWS);
        assertThat(WeightedRow.read(TYPES, DeltaStream.of(batches)))
                .isEqualTo(Lists.reverse(ROWS).subList(0, count));
    }
}
