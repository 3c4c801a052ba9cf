package io.freshet.engine.state;

import static io.freshet.engine.state.Texts.column;
import static io.freshet.engine.state.Texts.keys;
import static io.freshet.engine.state.Texts.numbered;
import static io.freshet.engine.state.Texts.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateLogTest {
    private static final List<String> KEYS = numbered("key", 2000);

    @TempDir
    Path directory;

    private Partitions partitions;

    @BeforeEach
    void open() {
        partitions = new Partitions(1, 1L << 30, directory);
    }

    @AfterEach
    void close() {
        partitions.close();
    }

    @Test
    void aCheckpointWritesOnlyWhatChanged() {
        put(KEYS, "first");
        StateFile base = Iterables.getOnlyElement(partitions.checkpoint());
        assertThat(partitions.checkpoint()).containsExactly(base);

        put(KEYS.subList(0, 1), "other");
        List<StateFile> files = partitions.checkpoint();
        assertThat(files).hasSize(2).startsWith(base);
        assertThat(files.get(1).length()).isLessThan(100);
    }

    @Test
    void aLogThatOutgrowsItsEntriesIsFoldedIntoABase() {
        put(KEYS, "round 00");
        long baseBytes = partitions.checkpoint().get(0).length();
        for (int round = 10; round < 30; round++) {
            put(KEYS, "round " + round);
            assertThat(partitions.checkpoint().stream()
                            .mapToLong(StateFile::length)
                            .sum())
                    .isLessThan(5 * baseBytes);
        }
        partitions.restore(1);
        assertThat(get(KEYS)).isEqualTo(numbered("round 29", KEYS.size()));
    }

    @Test
    void aTrickleOfChangesIsMergedWithoutRewritingTheBase() {
        put(KEYS, "first");
        StateFile base = partitions.checkpoint().get(0);
        List<String> expected = new ArrayList<>(get(KEYS));
        for (int round = 0; round < 150; round++) {
            put(List.of(KEYS.get(round % 70)), round + "-");
            expected.set(round % 70, round + "-0");
            assertThat(partitions.checkpoint()).startsWith(base).hasSizeLessThanOrEqualTo(StateLog.MAX_FILES);
        }
        partitions.restore(1);
        assertThat(get(KEYS)).isEqualTo(expected);
    }

    @Test
    void changesSurviveAJournalThatWasGivenUpForItsSize() {
        List<String> keys = KEYS.subList(0, 100);
        String padding = "v".repeat(1000);
        partitions.scratch().budget().add(2L << 30);
        for (int round = 0; round < 30; round++) {
            put(keys, padding + round);
        }
        assertThat(partitions.spilledBytes()).isPositive();
        assertThat(partitions.checkpoint().get(0).length()).isLessThan(200_000);
        partitions.restore(1);
        assertThat(get(keys)).isEqualTo(numbered(padding + 29, keys.size()));
    }

    @Test
    void growthIsWrittenAheadAndCountsOnlyOnceACheckpointHasFinishedIt() {
        String large = "v".repeat(1500);
        put(KEYS, large);
        partitions.writeAhead();
        partitions.restore(1);
        assertThat(get(KEYS)).containsOnlyNulls();
        assertThat(partitions.store().files()).isEmpty();

        put(KEYS, large);
        partitions.writeAhead();
        put(KEYS.subList(0, 1), "other");
        long before = partitions.store().writtenBytes();
        StateFile file = Iterables.getOnlyElement(partitions.checkpoint());

        assertThat(file.length()).isGreaterThan(3_000_000);
        assertThat(partitions.store().writtenBytes() - before).isLessThan(20_000);
        partitions.restore(1);
        assertThat(get(KEYS.subList(0, 2))).containsExactly("other0", large + 1);
    }

    @Test
    void temporaryBagsAreNotDurable() {
        partitions.get(0).temporaryBags("notes", 1).add(keys(List.of("k")), 0, column(List.of("v")), new long[] {1});
        assertThat(partitions.checkpoint()).isEmpty();
    }

    @Test
    void damageToAnyByteIsNamedAsCorrupt() {
        put(KEYS.subList(0, 10), "value");
        StateFile file = partitions.checkpoint().get(0);
        byte[] bytes = partitions.store().files().get(file.location());
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] ^= 0x10;
            assertRefused(ErrorCode.CORRUPT, file.location(), "damaged");
            bytes[at] ^= 0x10;
        }
        partitions.store().files().put(file.location(), Arrays.copyOf(bytes, bytes.length - 1));
        assertRefused(ErrorCode.CORRUPT, file.location(), "shorter");
        partitions.store().delete(file.location());
        assertRefused(ErrorCode.CORRUPT, file.location(), "missing");
    }

    @Test
    void aLaterFormatIsRefusedByItsVersion() {
        put(KEYS.subList(0, 10), "value");
        StateFile file = partitions.checkpoint().get(0);
        byte[] bytes = partitions.store().files().get(file.location());
        int index = (int) file.indexOffset();
        int checksumAt = bytes.length - Integer.BYTES;
        ByteBuffer.wrap(bytes).putInt(index + Integer.BYTES, 2);
        byte[] checked = Arrays.copyOfRange(bytes, index, checksumAt);
        ByteBuffer.wrap(bytes).putInt(checksumAt, StateFileWriter.checksum(checked, checked.length));
        assertRefused(ErrorCode.NOT_SUPPORTED, file.location(), "version 2");
    }

    @Test
    void restoredEntriesThatNoOperatorAsksForAreRefusedByName() {
        put(KEYS, "first");
        partitions.get(0).map("empty");
        partitions.checkpoint();
        partitions.restore(1);
        PartitionState state = partitions.get(0);
        state.map("renamed");
        assertThatThrownBy(state::seal).isInstanceOf(FreshetException.class).hasMessageContaining("the tables [map],");

        partitions.restore(1);
        partitions.get(0).map("map");
        partitions.get(0).seal();
        assertThatThrownBy(() -> partitions.get(0).map("late")).hasMessageContaining("late");
    }

    private void assertRefused(ErrorCode code, String... words) {
        assertThatThrownBy(() -> partitions.restore(1))
                .isInstanceOfSatisfying(
                        FreshetException.class,
                        failure -> assertThat(failure.code()).isEqualTo(code))
                .hasMessageContainingAll(words);
        assertThat(partitions.scratch().budget().used()).isZero();
    }

    private void put(List<String> keys, String prefix) {
        partitions.get(0).map("map").put(keys(keys), column(numbered(prefix, keys.size())));
    }

    private List<String> get(List<String> keys) {
        return texts(partitions.get(0).map("map").get(keys(keys)));
    }
}
