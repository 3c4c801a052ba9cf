package io.freshet.iceberg.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.iceberg.catalog.CatalogSpec.Flavor;
import io.freshet.iceberg.catalog.ControlTable.Version;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ControlTableTest {
    @TempDir
    Path home;

    private Lake lake;
    private ControlTable rival;
    private FaultyCommits faults;
    private ControlTable control;

    private void open(Flavor flavor) {
        lake = Lake.open(LakeTest.local(flavor, home));
        rival = ControlTable.open(lake, "default");
        faults = new FaultyCommits(lake);
        control = ControlTable.open(faults.lake(), "default");
    }

    @AfterEach
    void close() {
        lake.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"EMBEDDED", "STORAGE"})
    void ofRacingSwapsFromOneVersionOneWins(Flavor flavor) {
        lake = Lake.open(LakeTest.local(flavor, home));
        ExecutorService threads = Executors.newFixedThreadPool(3);
        try {
            Stream.generate(() -> CompletableFuture.runAsync(() -> countUp(lake.spec(), 12), threads))
                    .limit(3)
                    .toList()
                    .forEach(CompletableFuture::join);
        } finally {
            threads.shutdown();
        }
        assertThat(ControlTable.open(lake, "default").read()).isEqualTo(new Version(36, "36"));
    }

    @ParameterizedTest
    @EnumSource(names = {"EMBEDDED", "STORAGE"})
    void aSwapWhoseReplyIsLostKnowsThatItWonEvenAfterOthersFollowed(Flavor flavor) {
        open(flavor);
        faults.thenLoseReply(() -> rival.compareAndSet(rival.read(), "theirs"));
        assertThat(control.compareAndSet(control.read(), "ours")).contains(new Version(1, "ours"));
        assertThat(control.read()).isEqualTo(new Version(2, "theirs"));
    }

    @ParameterizedTest
    @EnumSource(names = {"EMBEDDED", "STORAGE"})
    void aSwapThatIsAppliedLateCountsOnce(Flavor flavor) {
        open(flavor);
        faults.thenApplyLate();
        assertThat(control.compareAndSet(control.read(), "ours")).contains(new Version(1, "ours"));
        assertThat(rival.read()).isEqualTo(new Version(1, "ours"));
    }

    @Test
    void aLostSwapDoesNotTakeARivalsEqualValueForItsOwn() {
        open(Flavor.EMBEDDED);
        faults.then(commit -> {
            rival.compareAndSet(rival.read(), "same");
            throw FaultyCommits.brokenConnection();
        });
        assertThat(control.compareAndSet(control.read(), "same")).isEmpty();
    }

    @Test
    void aSwapInDoubtIsSettledByRepeatingIt() {
        open(Flavor.EMBEDDED);
        Version start = control.read();
        faults.thenLoseReply(() -> faults.setDown(true));
        assertThatThrownBy(() -> control.compareAndSet(start, "ours"))
                .hasMessageContaining(lake.spec().address());
        faults.setDown(false);
        assertThat(control.compareAndSet(start, "ours")).contains(new Version(1, "ours"));
        assertThat(control.compareAndSet(start, "ours")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"EMBEDDED", "STORAGE"})
    void aWriterThatSleptThroughManySwapsLosesAndFilesStayFew(Flavor flavor) throws IOException {
        open(flavor);
        faults.then(commit -> {
            countUp(lake.spec(), 40);
            commit.run();
        });
        assertThat(control.compareAndSet(control.read(), "stale")).isEmpty();
        assertThat(control.read()).isEqualTo(new Version(40, "40"));
        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files.filter(Files::isRegularFile)).hasSizeLessThan(22);
        }
    }

    @Test
    void deploymentsShareNothing() throws IOException {
        open(Flavor.EMBEDDED);
        control.compareAndSet(control.read(), "ours");
        ControlTable other = ControlTable.open(lake, "staging");
        assertThat(other.read()).isEqualTo(new Version(0, null));
        assertThat(other.stateLocation()).isNotEqualTo(control.stateLocation());
        assertThatThrownBy(() -> ControlTable.open(lake, "a/b")).hasMessageContaining("deployment \"a/b\"");

        String file = control.stateLocation() + "/state";
        try (OutputStream output = control.files().create(file)) {
            output.write(new byte[] {1, 2, 3});
        }
        try (InputStream input = control.files().open(file, 1)) {
            assertThat(input.readAllBytes()).containsExactly(2, 3);
        }
    }

    private static void countUp(CatalogSpec spec, int times) {
        try (Lake own = Lake.open(spec)) {
            ControlTable counter = ControlTable.open(own, "default");
            for (int wins = 0; wins < times; ) {
                Version seen = counter.read();
                long count = seen.value() == null ? 0 : Long.parseLong(seen.value());
                wins += counter.compareAndSet(seen, Long.toString(count + 1)).isPresent() ? 1 : 0;
            }
        }
    }
}
