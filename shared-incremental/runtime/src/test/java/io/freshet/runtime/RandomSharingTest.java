package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Views and sinks over the same random subqueries, which come, go, fail and restart while their inputs change. Each is
 * compared with DuckDB throughout.
 */
class RandomSharingTest {
    private static final int ROUNDS = 12;
    private static final List<String> READERS = List.of(
            "SELECT k, a, d, s FROM (%s) x",
            "SELECT a AS k, k AS a, d, upper(s) AS s FROM (%s) x",
            "SELECT DISTINCT k, a, d, s FROM (%s) x",
            "SELECT k, a, d, s FROM events UNION ALL SELECT k, a, d, s FROM (%s) x",
            "SELECT x.k, x.a + y.a AS a, x.d, x.s FROM bag y RIGHT JOIN (%s) x ON x.k = y.k");
    private static final String TOTALS =
            "SELECT coalesce(k, -1) AS k, count(DISTINCT a) AS a, max(d) AS d, max(s) AS s FROM (%s) x GROUP BY 1";

    @TempDir
    Path home;

    /** By name, each view's query as DuckDB spells it. */
    private final Map<String, String> views = new LinkedHashMap<>();

    private final List<String> history = new ArrayList<>();
    private List<String> subqueries;
    private World world;
    private World.Node node;
    private Random random;
    private boolean paused;

    static LongStream seeds() {
        return Seeds.orFirst(1);
    }

    @AfterEach
    void stop() {
        node.kill();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void whatBefallsOneSharerLeavesAllExact(long seed) throws Exception {
        world = new World(home, seed);
        random = world.random;
        start(seed % 2 == 0);
        try (DuckDb oracle = new DuckDb()) {
            // With this rewrite, DuckDB 1.5 finds rows for a correlated EXISTS that compares with <> to a NULL.
            oracle.run("SET disabled_optimizers = 'deliminator'");
            Workload workload = new Workload(world, oracle, node);
            define(oracle);
            for (int round = 0; round < ROUNDS; round++) {
                boolean flush = workload.change(node) | disturb(workload, oracle) | workload.change(node);
                if (flush) {
                    run("FLUSH");
                }
                views.forEach((name, query) -> assertThat(Rows.sorted(node.query("SELECT * FROM " + name)))
                        .as("%s after %s", name, history)
                        .isEqualTo(oracle.query(query)));
            }
            run("ALTER SINK totals RESUME");
            run("FLUSH");
            assertThat(Rows.of(node.table("out.totals")))
                    .as("the sink after %s", history)
                    .isEqualTo(oracle.query(FullQueries.spelling(TOTALS.formatted(subqueries.get(0)), false)));
        }
    }

    /** The second subquery has the first within it, so that different sets of jobs share the two. */
    private void define(DuckDb oracle) {
        defineBelow(oracle);
        String inner = new FullQueries(random, List.of("keyed", "bag", "below")).query(random.nextInt(2));
        subqueries = List.of(
                inner,
                "SELECT k, count(DISTINCT a) AS a, min(d) AS d, min(s) AS s FROM (%s) x GROUP BY k".formatted(inner));
        run(OneProcess.sink(
                "totals", FullQueries.spelling(TOTALS.formatted(inner), true), "type = 'upsert', primary_key = 'k'"));
        defineView("first");
        defineView("second");
    }

    /** A view for the sharers to read, which may be append-only. */
    private void defineBelow(DuckDb oracle) {
        String view = " VIEW below AS SELECT k, a, d, s FROM events WHERE k IS DISTINCT FROM " + random.nextInt(6);
        oracle.run("CREATE OR REPLACE" + view);
        run("CREATE OR REPLACE MATERIALIZED" + view);
    }

    private void defineView(String name) {
        String query = pick(READERS).formatted(pick(subqueries));
        run("CREATE OR REPLACE MATERIALIZED VIEW " + name + " AS " + FullQueries.spelling(query, true));
        views.put(name, FullQueries.spelling(query, false));
    }

    /** Does one thing to a sharer or to the process, and says whether the views may be behind after it. */
    private boolean disturb(Workload workload, DuckDb oracle) throws IOException {
        String fresh = "v" + history.size();
        String view = views.isEmpty() ? null : pick(List.copyOf(views.keySet()));
        switch (view == null ? 0 : random.nextInt(10)) {
            case 0, 1 -> defineView(fresh);
            case 2 -> defineView(view);
            case 3 -> {
                run("DROP MATERIALIZED VIEW " + view);
                views.remove(view);
            }
            case 4 -> {
                run("ALTER MATERIALIZED VIEW " + view + " RENAME TO " + fresh);
                views.put(fresh, views.remove(view));
                return true;
            }
            case 5 -> {
                paused = !paused;
                run("ALTER SINK totals " + (paused ? "PAUSE" : "RESUME"));
            }
            case 6 -> {
                defineBelow(oracle);
                return true;
            }
            case 7 -> {
                restart();
                return true;
            }
            default -> {
                workload.change(node);
                failOneWrite();
                return true;
            }
        }
        return false;
    }

    /** A state file's failure is that of a stage, shared or not, and a data file's is that of one job. */
    private void failOneWrite() {
        String suffix = pick(List.of(".state", ".parquet"));
        AtomicInteger left = new AtomicInteger(random.nextInt(4));
        node.faults.set(call -> {
            if (call.startsWith("before close") && call.endsWith(suffix) && left.getAndDecrement() == 0) {
                history.add("fail " + call);
                throw Faults.injected(call);
            }
        });
        world.run(2200);
        node.faults.heal();
    }

    private void restart() {
        if (random.nextBoolean()) {
            history.add("close");
            node.close();
        } else {
            history.add("kill");
            node.kill();
            world.skip(Duration.ofSeconds(31).toMillis());
        }
        start(random.nextBoolean());
    }

    private void start(boolean clustered) {
        node = world.new Node();
        node.clustered = clustered;
        node.stepRows = 2 + random.nextInt(20);
        node.open("parallelism", pick(List.of("1", "2", "3")), "checkpoint.interval", "2s");
    }

    private void run(String statement) {
        history.add(statement);
        node.execute(statement);
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
