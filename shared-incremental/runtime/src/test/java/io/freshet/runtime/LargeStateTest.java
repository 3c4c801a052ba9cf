package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a join promises when its state is ten times the memory budget, in bytes and rows. */
class LargeStateTest {
    private static final long BUDGET = 2 << 20;
    private static final int KEYS = 26_000;
    private static final int STEP_ROWS = 2000;
    private static final String PADDING = "p".repeat(400);

    @TempDir
    static Path home;

    private static World world;
    private static World.Node node;
    private static int keys;

    @BeforeAll
    static void joinTwoLargeFiles() throws IOException {
        world = new World(home, 1);
        start();
        append(KEYS);
        for (String side : List.of("a", "b")) {
            node.execute(
                    "CREATE SOURCE %s (k INT, s VARCHAR) WITH (connector = 'file', path = '%s') FORMAT PLAIN ENCODE JSON"
                            .formatted(side, home.resolve(side + ".jsonl")));
        }
        node.run(
                "CREATE MATERIALIZED VIEW v AS SELECT a.k, length(a.s || b.s) AS n FROM a JOIN b ON a.k = b.k",
                "FLUSH");
    }

    @AfterEach
    void theViewIsRight() {
        node.execute("FLUSH");
        assertThat(node.query("SELECT count(*), sum(k), min(n), max(n) FROM v"))
                .containsExactly("%d %d 800 800".formatted(keys, (long) keys * (keys - 1) / 2));
    }

    @AfterAll
    static void stop() {
        node.close();
    }

    @Test
    void theBudgetIsKept() throws IOException {
        append(5000);
        node.execute("FLUSH");

        assertThat(node.freshet().statistics().stateBytes()).isGreaterThan(10 * BUDGET);
        assertThat(node.budget.peak()).isBetween(BUDGET / 2, BUDGET);
    }

    @Test
    void aCheckpointWritesWhatChanged() throws IOException {
        Map<Path, Long> before = stateFiles();

        append(10);
        node.execute("FLUSH");

        assertThat(sum(before)).isGreaterThan(10 * BUDGET);
        assertThat(sum(Maps.difference(stateFiles(), before).entriesOnlyOnLeft()))
                .isBetween(20L * PADDING.length(), 25L * PADDING.length());
    }

    @Test
    void aRestartReadsTheLiveStateAndOnlyNewRows() throws IOException {
        node.kill();
        append(10);

        start();
        node.execute("FLUSH");

        assertThat(node.freshet().statistics().sourceRows()).isEqualTo(20);
        assertThat(sum(stateFiles())).isLessThan(2L * keys * PADDING.length() * 11 / 10);
        assertThat(node.budget.peak()).isLessThanOrEqualTo(BUDGET);
    }

    @Test
    void aBacklogStaysInTheSourceWhileNothingCanBeSaved() throws IOException {
        node.faults.set(call -> {
            if (call.startsWith("before createOrOverwrite") && call.contains("/epochs/") && !call.endsWith(".state")) {
                throw Faults.injected(call);
            }
        });
        append(1);
        world.run(90_000);
        long paused = node.freshet().statistics().sourceRows();

        append(3 * STEP_ROWS);
        world.run(2000);
        assertThat(node.freshet().statistics().sourceRows()).isEqualTo(paused);
        assertThat(node.freshet().statistics().backlogRows()).isGreaterThan(STEP_ROWS);

        node.faults.heal();
        long read = paused;
        for (int tick = 0; tick < 2000 && read < paused + 6 * STEP_ROWS; tick++) {
            world.tick();
            long before = read;
            read = node.freshet().statistics().sourceRows();
            assertThat(read - before).as("rows of one step").isLessThan(2 * STEP_ROWS);
        }
        assertThat(read).isEqualTo(paused + 6 * STEP_ROWS);
    }

    private static void start() {
        node = world.new Node();
        node.stepRows = STEP_ROWS;
        node.open("memory", "2MB");
    }

    /** Adds this many keys to both sides, out of order. */
    private static void append(int count) throws IOException {
        List<Integer> added = IntStream.range(keys, keys + count).boxed().collect(Collectors.toList());
        keys += count;
        for (String side : List.of("a", "b")) {
            Collections.shuffle(added, world.random);
            Files.write(
                    home.resolve(side + ".jsonl"),
                    Lists.transform(added, key -> "{\"k\":" + key + ",\"s\":\"" + PADDING + "\"}"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
        }
    }

    private static Map<Path, Long> stateFiles() throws IOException {
        try (Stream<Path> files = Files.walk(home)) {
            return files.filter(
                            file -> Files.isRegularFile(file) && file.toString().endsWith(".state"))
                    .collect(
                            Collectors.toMap(file -> file, file -> file.toFile().length()));
        }
    }

    private static long sum(Map<Path, Long> sizes) {
        return sizes.values().stream().mapToLong(Long::longValue).sum();
    }
}
