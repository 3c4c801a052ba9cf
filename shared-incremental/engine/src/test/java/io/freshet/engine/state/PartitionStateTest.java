package io.freshet.engine.state;

import static io.freshet.engine.state.Texts.column;
import static io.freshet.engine.state.Texts.keys;
import static io.freshet.engine.state.Texts.numbered;
import static io.freshet.engine.state.Texts.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.row.Keys;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionStateTest {
    private static final long AMPLE = 1L << 30;

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"1, 1073741824, false", "2, 1073741824, false", "3, 150000, true", "4, 40000, true", "5, 0, true"})
    void everyShapeEqualsItsModelThroughCrashesAndRepartitioning(long seed, long budget, boolean spills) {
        Random random = new Random(seed);
        StateModel model = new StateModel();
        Partitions partitions = new Partitions(1, budget, directory);
        boolean spilled = false;
        try (partitions) {
            for (int next : new int[] {3, 2, 1}) {
                partitions.checkpoint();
                StateModel durable = model.copy();
                for (int step = 0; step < 16; step++) {
                    model.change(partitions, random);
                    spilled |= partitions.spilledBytes() > 0;
                    int event = random.nextInt(8);
                    if (event < 3) {
                        partitions.checkpoint();
                        durable = model.copy();
                    } else if (event == 3) {
                        partitions.restore(partitions.count());
                        model = durable.copy();
                    } else {
                        partitions.writeAhead();
                    }
                    model.verify(partitions, random);
                }
                partitions.checkpoint();
                partitions.restore(next);
                model.verify(partitions, random);
            }
        }
        assertThat(spilled).isEqualTo(spills);
        assertThat(partitions.scratch().budget().used()).isZero();
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void spilledStateKeepsToTheBudgetAndReturnsWhenThereIsRoom() {
        long budget = 4 << 20;
        List<String> keys = numbered("key", 5000);
        List<String> values = numbered("v".repeat(100), keys.size());
        try (Partitions partitions = new Partitions(1, budget, directory)) {
            MemoryBudget memory = partitions.scratch().budget();
            StateMap map = partitions.get(0).map("map");
            long heldByOthers = memory.room() - (300 << 10);
            memory.add(heldByOthers);
            map.put(keys(keys), column(values));
            assertThat(memory.room()).isNotNegative();
            assertThat(partitions.spilledBytes()).isPositive();

            memory.add(-heldByOthers);
            partitions.checkpoint();
            assertThat(partitions.spilledBytes()).isZero();
            assertThat(directory).isEmptyDirectory();
            assertThat(texts(map.get(keys(keys)))).isEqualTo(values);
        }
    }

    @Test
    void theHeapAndNativeMemoryKeepToTheBudgetWithStateTenTimesAsLarge() {
        long budget = 8 << 20;
        long heapBefore = liveHeapBytes();
        long nativeBefore = nativeBufferBytes();
        Scratch scratch = new Scratch(new MemoryBudget(budget), directory);
        try (PartitionState state = PartitionState.transientState(scratch)) {
            for (int batch = 0; state.liveBytes() < 10 * budget; batch++) {
                Keys keys = keys(numbered(batch + "-", 500));
                BytesColumn values = column(numbered("v".repeat(300), keys.size()));
                state.map("map").put(keys, values);
                state.multimap("multimap")
                        .add(
                                keys,
                                values,
                                LongStream.generate(() -> 1).limit(keys.size()).toArray());
            }

            assertThat(scratch.budget().peak()).isBetween(budget / 2, budget);
            assertThat(liveHeapBytes() - heapBefore).isLessThan(budget);
            assertThat(nativeBufferBytes() - nativeBefore).isLessThan(128 << 10);
        }
    }

    private static long liveHeapBytes() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    /** Direct and mapped buffers. */
    private static long nativeBufferBytes() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
    }

    @Test
    void anIdlePartitionMakesWayForABusyOne() {
        Scratch scratch = new Scratch(new MemoryBudget(4 << 20), directory);
        List<String> keys = numbered("key", 16_000);
        List<String> values = numbered("v".repeat(100), keys.size());
        try (PartitionState idle = PartitionState.transientState(scratch);
                PartitionState busy = PartitionState.transientState(scratch)) {
            idle.map("map").put(keys(keys), column(values));
            assertThat(idle.spilledBytes()).isZero();
            idle.pause();

            busy.map("map").put(keys(keys.subList(0, 6000)), column(values.subList(0, 6000)));

            idle.resume();
            assertThat(scratch.budget().room()).isNotNegative();
            assertThat(busy.spilledBytes()).isZero();
            assertThat(idle.spilledBytes()).isPositive();
            assertThat(texts(idle.map("map").get(keys(keys)))).isEqualTo(values);
        }
    }

    @Test
    void aDiskThatFailsAnIdlePartitionFailsItsNextTaskAlone() throws IOException {
        Path taken = Files.createFile(directory.resolve("taken"));
        MemoryBudget budget = new MemoryBudget(1 << 20);
        try (PartitionState idle = PartitionState.transientState(new Scratch(budget, taken));
                PartitionState busy = PartitionState.transientState(new Scratch(budget, directory))) {
            idle.map("map").put(keys(numbered("key", 4000)), column(numbered("v".repeat(100), 4000)));
            idle.pause();
            budget.add(budget.limit());

            busy.trim();

            assertThatThrownBy(idle::resume).hasMessageContainingAll("cannot spill", taken.toString());
        }
    }

    @Test
    void aCursorOutlastsASpill() {
        List<String> values = numbered("v".repeat(100), 2000);
        long[] ones = LongStream.generate(() -> 1).limit(values.size()).toArray();
        try (Partitions partitions = new Partitions(1, AMPLE, directory)) {
            StateBags bags = partitions.get(0).bags("bags", 1, 0);
            BagCursor cursor = new BagCursor();
            bags.add(keys(Collections.nCopies(values.size(), "hot")), 0, column(values), ones)
                    .open(0, 0, cursor);
            partitions.scratch().budget().add(2 * AMPLE);
            partitions.get(0).trim();
            assertThat(partitions.spilledBytes()).isPositive();

            Set<String> walked = new HashSet<>();
            while (cursor.next()) {
                walked.add(Texts.text(cursor.array(), cursor.offset(), cursor.length()));
            }
            assertThat(walked).isEqualTo(Set.copyOf(values));
        }
    }

    @Test
    void memoryLevelsOffWhenKeysNeverRecur() {
        try (Partitions partitions = new Partitions(1, AMPLE, directory)) {
            StateMap map = partitions.get(0).map("map");
            for (int round = 0; round < 200; round++) {
                Keys keys = keys(numbered(round + "-", 200));
                map.put(keys, column(numbered("v".repeat(100), 200)));
                map.put(keys, column(Collections.nCopies(200, null)));
            }
            assertThat(map.isEmpty()).isTrue();
            assertThat(partitions.get(0).bytes()).isLessThan(200 << 10);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {0, AMPLE})
    void valuesLargerThanAPageSurviveACheckpoint(long budget) {
        List<String> keys = numbered("key", 40);
        List<String> values = keys.stream()
                .map(key -> key.repeat(key.endsWith("3") ? 60_000 : 1))
                .toList();
        try (Partitions partitions = new Partitions(1, budget, directory)) {
            for (int row = 0; row < keys.size(); row++) {
                partitions
                        .get(0)
                        .map("map")
                        .put(keys(keys.subList(row, row + 1)), column(values.subList(row, row + 1)));
                partitions.checkpoint();
            }
            partitions.restore(1);
            assertThat(texts(partitions.get(0).map("map").get(keys(keys)))).isEqualTo(values);
        }
    }

    @Test
    void anAppendOnlyBagRefusesARemoval() {
        try (Partitions partitions = new Partitions(1, AMPLE, directory)) {
            StateBags bags = partitions.get(0).bags("orders", 1, 1);
            assertThatThrownBy(() -> bags.add(keys(List.of("k")), 0, column(List.of("v")), new long[] {-1}))
                    .hasMessageContainingAll("append-only", "orders");
        }
    }
}
