package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random views under random changes and restarts, compared with DuckDB. A seed picks the executor and the partitions. */
class RandomViewsTest {
    private static final int CHANGES = 16;

    @TempDir
    Path home;

    static LongStream seeds() {
        return Seeds.orFirst(4);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void viewsEqualTheirQueriesAfterEveryChange(long seed) throws Exception {
        check(seed, false, (node, view) -> Rows.sorted(node.query("SELECT * FROM " + view)));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void committedTablesEqualTheirQueriesAfterEveryChange(long seed) throws Exception {
        check(seed + (1L << 32), true, (node, view) -> Rows.of(node.table("public." + view)));
    }

    private void check(long seed, boolean commit, BiFunction<World.Node, String, List<String>> reader)
            throws Exception {
        World world = new World(home, seed);
        World.Node node = start(world, seed, seed % 2 == 0);
        List<String> statements = new ArrayList<>();
        try (DuckDb oracle = new DuckDb()) {
            Workload workload = new Workload(world, oracle, node);
            for (int change = 0; change < CHANGES; change++) {
                if (change < 2 || change == CHANGES / 2) {
                    statements.add(workload.newView());
                    node.execute(Iterables.getLast(statements));
                }
                boolean flush = workload.change(node) || commit;
                int fate = world.random.nextInt(10);
                if (fate == 0) {
                    node.close();
                } else if (fate == 1) {
                    node.kill();
                    world.skip(Duration.ofSeconds(31).toMillis());
                    flush = true;
                }
                if (fate <= 1) {
                    node = start(world, seed, world.random.nextBoolean());
                }
                if (flush) {
                    node.execute("FLUSH");
                }
                for (String view : workload.views()) {
                    assertThat(reader.apply(node, view))
                            .as("%s after change %s, of %s", view, change, statements)
                            .isEqualTo(oracle.query("SELECT * FROM " + view));
                }
            }
            assertThat(node.query("SELECT name, error FROM system.relations WHERE error IS NOT NULL"))
                    .isEmpty();
        } finally {
            node.kill();
        }
    }

    private static World.Node start(World world, long seed, boolean onePartition) {
        World.Node node = world.new Node();
        node.clustered = seed / 2 % 2 == 1;
        node.stepRows = 2 + world.random.nextInt(50);
        return node.open(
                "parallelism",
                onePartition ? "1" : "3",
                "memory",
                seed % 5 == 4 ? "64kB" : "64MB",
                "checkpoint.interval",
                "2s");
    }
}
