package io.freshet.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.FreshetException;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.WeightedRow;
import io.freshet.engine.type.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeltaBufferTest {
    private static final List<Type> TYPES = List.of(Type.BIGINT, Type.VARCHAR);
    private static final List<WeightedRow> ROWS = LongStream.range(0, 5000)
            .mapToObj(n -> WeightedRow.of(n % 5 - 2, n, n % 7 == 0 ? null : "x".repeat(200) + n))
            .toList();

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(longs = {0, 400_000, 1L << 30})
    void keepsRowsInOrderWithinAnyBudgetAndGivesAllBack(long limit) {
        MemoryBudget budget = new MemoryBudget(limit);
        DeltaBuffer buffer = new DeltaBuffer(TYPES, new Scratch(budget, directory));
        WeightedRow.stream(TYPES, ROWS.subList(0, 4000), 100).forEach(buffer::add);
        assertThat(WeightedRow.read(TYPES, buffer.read())).isEqualTo(ROWS.subList(0, 4000));
        WeightedRow.stream(TYPES, ROWS.subList(4000, 5000), 100).forEach(buffer::add);

        assertThat(buffer.rows()).isEqualTo(ROWS.size());
        assertThat(buffer.bytes()).isGreaterThan(800_000);
        assertThat(budget.used()).isBetween(Math.min(limit / 4 - 64_000, buffer.bytes()), limit / 4);
        assertThat(WeightedRow.read(TYPES, buffer.drain())).isEqualTo(ROWS);
        assertThat(buffer.rows()).isZero();
        assertThat(budget.used()).isZero();
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void rowsStayInOrderWhenMemoryComesFreeAfterASpill() {
        MemoryBudget budget = new MemoryBudget(1L << 30);
        DeltaBuffer buffer = new DeltaBuffer(TYPES, new Scratch(budget, directory));
        long takenByOthers = budget.limit() / 4 - (256 << 10);
        assertThat(budget.tryBuffer(takenByOthers)).isTrue();
        WeightedRow.stream(TYPES, ROWS.subList(0, 4000), 100).forEach(buffer::add);
        budget.releaseBuffered(takenByOthers);
        assertThat(budget.used()).isBetween(1L, 256L << 10);
        WeightedRow.stream(TYPES, ROWS.subList(4000, 5000), 100).forEach(buffer::add);
        assertThat(WeightedRow.read(TYPES, buffer.drain())).isEqualTo(ROWS);
    }

    @Test
    void aDrainThatIsLeftEarlyFreesEverything() {
        MemoryBudget budget = new MemoryBudget(400_000);
        DeltaBuffer buffer = new DeltaBuffer(TYPES, new Scratch(budget, directory));
        WeightedRow.stream(TYPES, ROWS, 100).forEach(buffer::add);
        DeltaStream stream = buffer.drain();
        assertThat(stream.next().size()).isEqualTo(100);
        stream.close();
        assertThat(stream.next()).isNull();
        assertThat(budget.used()).isZero();
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aFolderThatCannotBeWrittenIsNamed() throws IOException {
        Path file = Files.createFile(directory.resolve("taken"));
        try (DeltaBuffer buffer = new DeltaBuffer(TYPES, new Scratch(new MemoryBudget(0), file))) {
            assertThatThrownBy(() -> WeightedRow.stream(TYPES, ROWS, 100).forEach(buffer::add))
                    .isInstanceOf(FreshetException.class)
                    .hasMessageContaining(file.toString());
        }
    }
}
