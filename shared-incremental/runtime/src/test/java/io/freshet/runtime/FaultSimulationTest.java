package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The real runtime under a seeded schedule of faults. Any file or catalog call may fail or lose its reply. Between any two
 * calls a process may die, or freeze until a rival has taken its lease. Another engine compacts and expires meanwhile.
 */
class FaultSimulationTest {
    private static final int ROUNDS = 30;
    private static final long LEASE_MILLIS = Duration.ofSeconds(31).toMillis();
    private static final String TOTALS = "SELECT k, count(*) AS n, sum(a) AS total FROM events GROUP BY k";
    private static final String SINK =
            "CREATE SINK IF NOT EXISTS %s AS %s WITH (connector = 'iceberg', database.name = 'out', table.name = '%1$s', type = %s)";

    @TempDir
    Path home;

    private World world;
    private Random random;
    private final List<World.Node> maintainers = new ArrayList<>();
    private final List<String> definitions = new ArrayList<>();
    private boolean rivalRunning;
    private int faults;

    static LongStream seeds() {
        return Seeds.orFirst(4);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void nothingIsLostOrRepeated(long seed) throws Exception {
        world = new World(home, seed);
        random = world.random;
        try (DuckDb oracle = new DuckDb();
                Lake lake = Lake.open(CatalogSpec.embedded(home));
                World.Node client = world.start("maintain", "false")) {
            Workload workload = new Workload(world, oracle, client);
            definitions.addAll(List.of(
                    workload.newView(),
                    SINK.formatted("log", "SELECT n FROM events", "'append-only'"),
                    SINK.formatted("closed", "SELECT n FROM events EMIT ON WINDOW CLOSE", "'append-only'"),
                    SINK.formatted("history", TOTALS, "'append-only'"),
                    workload.newView(),
                    SINK.formatted("mirror", "SELECT id, a, s FROM keyed", "'upsert', commit_checkpoint_interval = 2"),
                    workload.newView()));
            for (int round = 0; round < ROUNDS; round++) {
                replaceTheDead();
                define();
                workload.change(client);
                world.run(40L * random.nextInt(30));
                interfere(lake);
                lake.load(TableIdentifier.parse("out.log")).ifPresent(FaultSimulationTest::checkLogIsAPrefix);
            }

            World.Node last = settle();
            assertThat(faults).isPositive();
            for (String view : workload.views()) {
                List<String> expected = oracle.query("SELECT * FROM " + view);
                assertThat(Rows.sorted(last.query("SELECT * FROM " + view)))
                        .as(view)
                        .isEqualTo(expected);
                assertThat(Rows.sorted(client.query("SELECT * FROM " + view)))
                        .as("%s from afar", view)
                        .isEqualTo(expected);
                assertThat(Rows.of(last.table("public." + view)))
                        .as("%s as committed", view)
                        .isEqualTo(expected);
            }
            assertThat(Rows.of(last.table("out.log"))).isEqualTo(oracle.query("SELECT n FROM events"));
            assertThat(Rows.of(last.table("out.closed")))
                    .isEqualTo(oracle.query("SELECT n FROM events WHERE n < (SELECT max(n) - 2 FROM events)"));
            assertThat(Rows.of(last.table("out.mirror"))).isEqualTo(oracle.query("SELECT id, a, s FROM keyed"));
            assertThat(replay(Rows.of(last.table("out.history")))).isEqualTo(oracle.query(TOTALS));
        } finally {
            List.copyOf(maintainers).forEach(World.Node::kill);
        }
    }

    private void replaceTheDead() {
        for (World.Node node : List.copyOf(maintainers)) {
            if (node.faults.dead()) {
                node.kill();
                maintainers.remove(node);
                world.skip(LEASE_MILLIS);
            }
        }
        while (maintainers.size() < 2) {
            World.Node node = world.new Node();
            node.clustered = random.nextInt(5) == 0;
            node.stepRows = 1 + random.nextInt(20);
            maintainers.add(node.open("parallelism", "" + (1 + random.nextInt(3)), "checkpoint.interval", "500ms"));
            node.execute("SET background_ddl = true");
            node.faults.set(call -> strike(node, call));
        }
    }

    private void strike(World.Node node, String call) {
        int dice = random.nextInt(call.contains(" commit ") ? 100 : call.contains(" refresh ") ? 8000 : 2000);
        if (dice >= 10 || (dice >= 8 && rivalRunning)) {
            return;
        }
        faults++;
        if (dice < 7) {
            throw Faults.injected(call);
        }
        if (dice == 7) {
            node.faults.die();
            return;
        }
        rivalRunning = true;
        node.frozen(() -> {
            world.skip(LEASE_MILLIS);
            world.run(1500);
        });
        rivalRunning = false;
    }

    /** Tries the next definition, whose outcome a fault may leave unknown. */
    private void define() {
        if (!definitions.isEmpty() && random.nextInt(3) > 0) {
            try {
                maintainers.get(random.nextInt(2)).execute(definitions.get(0));
                definitions.remove(0);
            } catch (FreshetException e) {
                assertThat(Throwables.getStackTraceAsString(e))
                        .containsAnyOf("injected fault", "is dead", "another statement");
            }
        }
    }

    private void interfere(Lake lake) throws IOException {
        List<String> tables =
                List.of("public.v0", "public.v1", "public.keyed", "public.bag", "out.log", "out.mirror", "out.history");
        Optional<Table> table = lake.load(TableIdentifier.parse(tables.get(random.nextInt(tables.size()))));
        if (table.isPresent() && random.nextBoolean()) {
            OutsideWriter other = new OutsideWriter(table.get());
            other.compact(random);
            if (random.nextInt(3) == 0) {
                other.expireAllButNewest();
            }
        }
    }

    private World.Node settle() {
        replaceTheDead();
        maintainers.forEach(node -> node.faults.heal());
        world.skip(LEASE_MILLIS);
        world.run(2000);
        World.Node node = maintainers.get(0);
        definitions.forEach(node::execute);
        node.execute("FLUSH");
        return node;
    }

    private static void checkLogIsAPrefix(Table log) {
        List<String> rows = Rows.of(log);
        assertThat(rows)
                .isEqualTo(Rows.sorted(IntStream.range(0, rows.size())
                        .mapToObj(Integer::toString)
                        .toList()));
    }

    /** The rows that remain after a history's changes, each of which must have been possible in its turn. */
    private static List<String> replay(List<String> history) {
        List<String> live = new ArrayList<>();
        history.stream()
                .map(row -> List.of(row.split(" ")))
                .sorted(Comparator.<List<String>>comparingLong(row -> Long.parseLong(row.get(4)))
                        .thenComparing(row -> row.get(3).endsWith("Insert")))
                .forEach(row -> {
                    String values = String.join(" ", row.subList(0, 3));
                    if (row.get(3).endsWith("Insert")) {
                        live.add(values);
                    } else {
                        assertThat(live.remove(values))
                                .as("%s was there to delete", values)
                                .isTrue();
                    }
                });
        return Rows.sorted(live);
    }
}
