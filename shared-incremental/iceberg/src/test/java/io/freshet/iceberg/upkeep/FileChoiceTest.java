package io.freshet.iceberg.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.iceberg.upkeep.FileChoice.Candidate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileChoiceTest {
    private static final long TARGET = 128L << 20;

    @ParameterizedTest
    @ValueSource(longs = {20_000, 300_000, 5_000_000})
    void steadyAppendsLeaveFewFilesAndRewriteEachByteAFewTimes(long appendBytes) {
        Random random = new Random(appendBytes);
        List<Candidate> files = new ArrayList<>();
        long appended = 0;
        long rewritten = 0;
        for (int commit = 0; commit < 5_000; commit++) {
            long size = 1 + random.nextLong(2 * appendBytes);
            appended += size;
            files.add(new Candidate("appended " + commit, size, 0));
            Set<String> chosen = FileChoice.choose(files, TARGET);
            long merged = files.stream()
                    .filter(file -> chosen.contains(file.location()))
                    .mapToLong(Candidate::bytes)
                    .sum();
            rewritten += merged;
            files.removeIf(file -> chosen.contains(file.location()));
            for (; merged > 0; merged -= TARGET) {
                files.add(new Candidate("merged " + commit + " " + merged, Math.min(TARGET, merged), 0));
            }
            assertThat(files.stream().filter(file -> file.bytes() < TARGET / 2).count())
                    .isLessThanOrEqualTo(16);
        }
        assertThat((double) rewritten / appended).isLessThan(12);
    }

    @Test
    void aLargeFileIsRewrittenOnceAnEighthOfItIsDead() {
        assertThat(FileChoice.choose(
                        List.of(new Candidate("worn", TARGET, TARGET / 9), new Candidate("wasted", TARGET, TARGET / 8)),
                        TARGET))
                .containsExactly("wasted");
    }

    @Test
    void oneCommitRewritesABoundedAmount() {
        List<Candidate> files = IntStream.range(0, 100)
                .mapToObj(i -> new Candidate("file " + i, TARGET, TARGET / 2))
                .toList();
        assertThat(FileChoice.choose(files, TARGET)).hasSize(4);
    }
}
