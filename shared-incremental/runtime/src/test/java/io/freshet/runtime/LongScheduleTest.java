package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.runtime.control.Control;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.runtime.control.Span;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Long schedules of {@link Chaos} over random queries, which DuckDB answers too. Another engine compacts and expires
 * meanwhile. {@link FaultSimulationTest} has many short ones.
 */
class LongScheduleTest {
    private static final int ROUNDS = 30;
    private static final String TOTALS = "SELECT k, count(*) AS n, sum(a) AS total FROM events GROUP BY k";
    private static final String SINK =
            "CREATE SINK IF NOT EXISTS %s AS %s WITH (connector = 'iceberg', database.name = 'out', table.name = '%1$s', type = %s)";

    @TempDir
    Path home;

    private World world;
    private Random random;
    private Chaos chaos;
    private final List<String> definitions = new ArrayList<>();

    static LongStream seeds() {
        return Seeds.orFirst(1);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void nothingIsLostOrRepeated(long seed) throws Exception {
        world = new World(home, seed);
        random = world.random;
        chaos = new Chaos(world, 1, () -> {});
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
                chaos.replaceTheDead();
                define();
                workload.change(client);
                world.run(40L * random.nextInt(30));
                interfere(lake);
                lake.load(TableIdentifier.parse("out.log")).ifPresent(LongScheduleTest::checkLogIsAPrefix);
            }

            World.Node last = settle();
            assertThat(chaos.struck).isNotEmpty();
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
            assertThat(History.replay(Rows.of(last.table("out.history")))).isEqualTo(oracle.query(TOTALS));
        } finally {
            chaos.close();
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyOutboxIsTakenExactlyOnceThroughPausesToo(long seed) throws Exception {
        world = new World(home, seed);
        random = world.random;
        chaos = new Chaos(world, 1, () -> {});
        Ledger ledger = new Ledger();
        try (DuckDb oracle = new DuckDb();
                Lake lake = Lake.open(CatalogSpec.embedded(home));
                World.Node client = world.start("maintain", "false")) {
            Workload workload = new Workload(world, oracle, client);
            String groups = TOTALS.replace("events", "keyed");
            client.execute("CREATE TABLE copy (n INT)");
            definitions.addAll(List.of(
                    world.sinkInto("out.log", "SELECT n FROM events", "type = 'append-only'"),
                    world.sinkInto("far.tape", "SELECT n FROM events", "type = 'append-only'"),
                    world.sinkInto("out.mirror", groups, "type = 'upsert', commit_checkpoint_interval = 2"),
                    world.sinkInto("far.echo", groups, "type = 'upsert'"),
                    ledger.sink("ledger", groups),
                    "CREATE SINK IF NOT EXISTS feed INTO copy AS SELECT n FROM events"));
            ledger.hook = call -> {
                if (random.nextInt(8) == 0) {
                    throw Faults.injected(call);
                }
            };
            Set<String> paused = new TreeSet<>();
            Control control = new Control(lake, "default");
            for (int round = 0; round < ROUNDS; round++) {
                chaos.replaceTheDead();
                define();
                workload.change(client);
                workload.change(client);
                world.run(40L * random.nextInt(30));
                pauseOrResume(client, paused);
                world.outside(
                        List.of("out.log", "far.tape", "out.mirror", "far.echo").get(random.nextInt(4)),
                        other -> other.compact(random));
                checkEpochsAgree(control, client, "out.log", "far.tape");
                checkEpochsAgree(control, client, "out.mirror", "far.echo");
            }

            ledger.hook = call -> {};
            World.Node last = settle();
            paused.forEach(sink -> last.execute("ALTER SINK " + sink + " RESUME"));
            last.execute("FLUSH");
            for (String log : List.of("out.log", "far.tape", "public.copy")) {
                assertThat(Rows.of(last.table(log))).as(log).isEqualTo(oracle.query("SELECT n FROM events"));
            }
            assertThat(Rows.of(last.table("out.mirror"))).isEqualTo(oracle.query(groups));
            assertThat(Rows.of(last.table("far.echo"))).isEqualTo(oracle.query(groups));
            assertThat(History.replay(ledger.changes)).isEqualTo(oracle.query(groups));
        } finally {
            chaos.close();
        }
    }

    private void pauseOrResume(World.Node client, Set<String> paused) {
        List<String> sinks = client.query("SHOW SINKS");
        if (!sinks.isEmpty() && random.nextBoolean()) {
            String sink = sinks.get(random.nextInt(sinks.size()));
            client.execute("ALTER SINK " + sink + (paused.remove(sink) || !paused.add(sink) ? " RESUME" : " PAUSE"));
        }
    }

    /** Two sinks of one query must have the same rows at the latest epoch that both have a snapshot of. */
    private static void checkEpochsAgree(Control control, World.Node client, String one, String other) {
        EpochRecord record = control.withRecord(latest -> latest);
        Function<String, Stream<Span>> spans = table -> control
                .latest()
                .definitions()
                .find("public", TableIdentifier.parse(table).name())
                .map(sink -> record.jobs().get(sink.id()))
                .stream()
                .flatMap(job -> Lists.reverse(job.spans()).stream());
        spans.apply(one)
                .flatMap(first -> spans.apply(other)
                        .filter(second -> first.covers(second.from()) || second.covers(first.from()))
                        .map(second -> List.of(first, second)))
                .findFirst()
                .ifPresent(pair -> assertThat(rowsAt(client.table(one), pair.get(0)))
                        .as("%s", pair)
                        .isEqualTo(rowsAt(client.table(other), pair.get(1))));
    }

    private static List<String> rowsAt(Table table, Span span) {
        return span.snapshotId() == null
                ? List.of()
                : Rows.of(table, IcebergGenerics.read(table).useSnapshot(span.snapshotId()));
    }

    /** Tries the next definition, whose outcome a fault may leave unknown. */
    private void define() {
        if (!definitions.isEmpty()
                && random.nextInt(3) > 0
                && chaos.attempt(definitions.get(0)).isPresent()) {
            definitions.remove(0);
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
        World.Node node = chaos.calm();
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
}
