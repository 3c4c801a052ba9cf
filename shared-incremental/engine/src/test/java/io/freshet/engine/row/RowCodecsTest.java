package io.freshet.engine.row;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.row.EdgeValues.Ladder;
import io.freshet.engine.row.EdgeValues.Ranked;
import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RowCodecsTest {
    private static final int SEEDS = 200;
    private static final List<Ladder> LADDERS = EdgeValues.ladders();

    /** Random rows of up to three random types. */
    private record Sample(List<Type> types, List<List<Ranked>> rows, Delta delta) {
        static Sample of(Random random) {
            List<Ladder> ladders = random.ints(random.nextInt(4), 0, LADDERS.size())
                    .mapToObj(LADDERS::get)
                    .toList();
            List<Type> types = ladders.stream().map(Ladder::type).toList();
            List<List<Ranked>> rows = Stream.generate(() ->
                            ladders.stream().map(ladder -> ladder.pick(random)).toList())
                    .limit(random.nextInt(40))
                    .toList();
            List<Column> columns = JavaValues.inserts(
                            types, Lists.transform(rows, row -> Lists.transform(row, Ranked::value)))
                    .columns();
            return new Sample(
                    types,
                    rows,
                    new Delta(rows.size(), columns, random.longs(rows.size()).toArray()));
        }

        List<Object> values(int row) {
            return Lists.transform(rows.get(row), Ranked::value);
        }

        List<Integer> ranks(int row) {
            return Lists.transform(rows.get(row), Ranked::rank);
        }
    }

    private static void forEachSample(BiConsumer<Sample, Random> check) {
        Random random = new Random(1);
        for (int seed = 0; seed < SEEDS; seed++) {
            check.accept(Sample.of(random), random);
        }
    }

    @Test
    void rowsAndDeltasDecodeToExactlyWhatWasEncoded() {
        forEachSample((sample, random) -> {
            Delta delta = sample.delta();
            RowCodec rows = new RowCodec(sample.types());
            DeltaCodec deltas = new DeltaCodec(sample.types());
            List<Column> decoded = rows.decode(rows.encode(delta.columns(), delta.size()));
            Delta shipped = deltas.decode(deltas.encode(delta));
            assertThat(shipped.weights()).isEqualTo(delta.weights());
            for (int row = 0; row < delta.size(); row++) {
                assertThat(JavaValues.row(sample.types(), decoded, row)).isEqualTo(sample.values(row));
                assertThat(JavaValues.row(sample.types(), shipped.columns(), row))
                        .isEqualTo(sample.values(row));
            }
        });
    }

    @Test
    void aMissingRowDecodesToNullsOfEveryType() {
        List<Type> types = Lists.transform(LADDERS, Ladder::type);
        BytesColumn.Builder rows = new BytesColumn.Builder(1);
        rows.appendNull();
        assertThat(JavaValues.row(types, new RowCodec(types).decode(rows.build()), 0))
                .hasSameSizeAs(types)
                .containsOnlyNulls();
    }

    @Test
    void keysAreTheSameExactlyWhenSqlGroupsTheRowsTogether() {
        forEachSample((sample, random) -> {
            Keys keys = new RowCodec(sample.types())
                    .keys(sample.delta().columns(), sample.delta().size());
            for (int left = 0; left < keys.size(); left++) {
                for (int right = 0; right < left; right++) {
                    boolean equal = sample.ranks(left).equals(sample.ranks(right));
                    assertThat(keys.encoded().sameBytes(left, keys.encoded(), right))
                            .as("%s", sample.types())
                            .isEqualTo(equal);
                    assertThat(keys.hashAt(left) == keys.hashAt(right))
                            .as("%s", sample.types())
                            .isEqualTo(equal);
                }
            }
        });
    }

    @Test
    void sortKeysOrderRowsAsSqlDoesInEveryDirection() {
        forEachSample((sample, random) -> {
            List<SortKey> order = IntStream.range(0, sample.types().size())
                    .mapToObj(column -> new SortKey(column, random.nextBoolean(), random.nextBoolean()))
                    .toList();
            BytesColumn keys = new SortKeyCodec(sample.types(), order)
                    .encode(sample.delta().columns(), sample.delta().size());
            for (int left = 0; left < keys.size(); left++) {
                for (int right = 0; right < left; right++) {
                    int actual = Arrays.compareUnsigned(
                            keys.bytes(),
                            keys.start(left),
                            keys.end(left),
                            keys.bytes(),
                            keys.start(right),
                            keys.end(right));
                    assertThat(Integer.signum(actual))
                            .as("%s by %s", sample.types(), order)
                            .isEqualTo(compare(
                                    sample.rows().get(left), sample.rows().get(right), order));
                }
            }
        });
    }

    private static int compare(List<Ranked> left, List<Ranked> right, List<SortKey> order) {
        for (SortKey key : order) {
            Ranked first = left.get(key.column());
            Ranked second = right.get(key.column());
            boolean reversed = first.value() == null || second.value() == null ? key.nullsFirst() : key.descending();
            if (first.rank() != second.rank()) {
                return (first.rank() < second.rank()) == reversed ? 1 : -1;
            }
        }
        return 0;
    }

    @Test
    void aHashDoesNotDependOnTheBytesAroundTheKey() {
        byte[] bytes = new byte[64];
        new Random(1).nextBytes(bytes);
        for (int start = 0; start < bytes.length; start++) {
            for (int end = start; end <= bytes.length; end++) {
                assertThat(Keys.hash(bytes, start, end))
                        .isEqualTo(Keys.hash(Arrays.copyOfRange(bytes, start, end), 0, end - start));
            }
        }
        assertThat(KeyGroups.groupOf(Keys.hash(bytes, 3, 3))).isZero();
    }

    @Test
    void consecutiveNumbersSpreadEvenlyOverTheKeyGroups() {
        int size = 400 * KeyGroups.COUNT;
        Keys keys = new RowCodec(List.of(Type.BIGINT))
                .keys(
                        List.of(new LongColumn(
                                size, null, LongStream.range(0, size).toArray())),
                        size);
        assertThat(IntStream.range(0, size)
                        .boxed()
                        .collect(Collectors.groupingBy(keys::group, Collectors.counting()))
                        .values())
                .hasSize(KeyGroups.COUNT)
                .allSatisfy(count -> assertThat(count).isBetween(300L, 500L));
    }

    @Test
    void everyKeyGroupIsOwnedByJustThePartitionThatItIsSentTo() {
        for (int partitions = 1; partitions <= KeyGroups.COUNT; partitions++) {
            int next = 0;
            for (int partition = 0; partition < partitions; partition++) {
                KeyGroups owned = KeyGroups.ofPartition(partition, partitions);
                assertThat(owned.first()).isEqualTo(next).isLessThan(owned.end());
                for (; next < owned.end(); next++) {
                    assertThat(KeyGroups.partitionOf(next, partitions)).isEqualTo(partition);
                }
            }
            assertThat(next).isEqualTo(KeyGroups.COUNT);
        }
    }
}
