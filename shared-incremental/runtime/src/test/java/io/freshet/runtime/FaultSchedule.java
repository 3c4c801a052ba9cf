package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.runtime.Oracle.Query;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;

/** One seed of the simulation: a small random pipeline that is defined, fed and read under {@link Chaos}, and then judged. */
final class FaultSchedule implements AutoCloseable {
    private static final int ROUNDS = 6;
    private static final long FIRST_STEP_MILLIS = 280;
    private static final int FLUSH_ATTEMPTS = 3;
    private static final int WATCHED_STEPS = 3;
    private static final long PAST_EVERY_GRACE_MILLIS = Duration.ofMinutes(11).toMillis();

    private final Chaos chaos;
    private final World world;
    private final Random random;
    private final Tape tape;
    private final Bank bank;
    private final List<Inflow> inflows = new ArrayList<>();
    private final Oracle oracle;
    private final Promises promises;
    private final Deque<String> undefined = new ArrayDeque<>();
    private final List<String> sinks = new ArrayList<>();
    private final Set<String> paused = new TreeSet<>();
    private final List<String> replacements = new ArrayList<>();
    private boolean skippedAhead;
    /** A view that has been replaced shows its new writer only at its next commit. */
    private boolean replaced;

    private FaultSchedule(Path home, long seed) {
        // The first numbers of generators with neighbouring seeds are much alike.
        world = new World(home, new SplittableRandom(seed).nextLong());
        random = world.random;
        chaos = new Chaos(world, 1 + random.nextInt(3), () -> feed(false));
        tape = new Tape(random);
        bank = new Bank(random);
        tape.hook = world::call;
        bank.hook = world::call;
        int kind = random.nextInt(8);
        inflows.add(kind < 2 ? bank : tape);
        if (kind == 2 || kind == 3) {
            inflows.add(new Prices(world, chaos));
        }
        oracle = new Oracle(random, inflows);
        promises = new Promises(oracle);
        inflows.forEach(inflow -> undefined.addAll(inflow.definitions()));
        if (inflows.contains(bank)) {
            bank.relations().forEach(name -> addView(name, oracle.relation(name)));
        }
        for (int job = inflows.contains(bank) ? 1 : 2 + random.nextInt(2) / inflows.size(); job > 0; job--) {
            addJob("j" + (undefined.size() + 1));
        }
        if (!promises.views.isEmpty() && random.nextInt(4) == 0) {
            String view = pick(promises.views.keySet());
            undefined.add("CREATE SUBSCRIPTION IF NOT EXISTS feed FROM %s WITH (retention = '1D')".formatted(view));
            promises.subscribers.put(new Subscriber("feed"), promises.views.get(view));
        }
    }

    /** Runs a seed in an empty folder, and gives the faults that struck. A failure's message ends with the diary. */
    static Multiset<Chaos.Fault> run(Path home, long seed) throws IOException {
        try (FaultSchedule schedule = new FaultSchedule(home, seed)) {
            try {
                schedule.play();
                schedule.judge();
                return schedule.chaos.struck;
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError(
                        "Seed %d: %s%n%s".formatted(seed, e, String.join("\n", schedule.chaos.diary)), e);
            }
        }
    }

    private void addView(String name, Query query) {
        promises.views.put(name, query);
        promises.tables.put("public." + name, query);
    }

    private void addJob(String name) {
        // Only a query of both tables can show half a transaction in one commit.
        Query query = inflows.contains(bank) && random.nextBoolean()
                ? oracle.grouped(Oracle.union(oracle.relation("checking"), oracle.relation("savings")))
                : oracle.newQuery();
        int kind = random.nextInt(10);
        if (kind < 4) {
            String view = "MATERIALIZED VIEW %s WITH (format_version = '%d'%s) AS "
                    .formatted(
                            name,
                            2 + random.nextInt(2),
                            random.nextInt(6) == 0 ? ", partitioning = 'bucket(k, 2)'" : "");
            undefined.add("CREATE " + view.replace("VIEW", "VIEW IF NOT EXISTS") + query.sql());
            replacements.add(
                    "CREATE OR REPLACE " + view + "SELECT k, v FROM (" + query.sql() + ") AS y WHERE v <> -7777777");
            addView(name, query);
            oracle.define(name, query);
            return;
        }
        sinks.add(name);
        if (kind < 6) {
            Ledger ledger = new Ledger();
            ledger.hook = world::call;
            undefined.add(ledger.sink(name, query.sql()));
            promises.ledgers.put(ledger, query);
        } else if (kind == 6) {
            Query keyed = oracle.keyed(query);
            undefined.add("CREATE TABLE IF NOT EXISTS %s_copy (k BIGINT PRIMARY KEY, v BIGINT)".formatted(name));
            undefined.add("CREATE SINK IF NOT EXISTS %1$s INTO %1$s_copy AS %2$s".formatted(name, keyed.sql()));
            promises.tables.put("public." + name + "_copy", keyed);
        } else {
            String table = (random.nextInt(3) == 0 ? "far." : "out.") + name;
            String type = query.keyed() && random.nextInt(3) > 0 ? "'upsert', primary_key = 'k'" : "'append-only'";
            String interval = random.nextInt(4) == 0 ? ", commit_checkpoint_interval = 1" : "";
            undefined.add(world.sinkInto(table, query.sql(), "type = " + type + interval));
            promises.tables.put(table, query);
        }
    }

    private void play() throws IOException {
        int late = random.nextInt(3) == 0 ? 1 : 0;
        for (int round = 0; round < ROUNDS; round++) {
            define(round < ROUNDS / 2 ? late : 0);
            feed(undefined.stream().noneMatch(statement -> statement.contains("EXISTS prices")));
            chaos.replaceTheDead();
            for (int ticks = 2 + random.nextInt(12); ticks > 0; ticks--) {
                bank.cutShort = false;
                world.tick();
                if (bank.cutShort && undefined.isEmpty()) {
                    watch();
                }
            }
            interfere();
        }
    }

    /** Half a transaction would be mended by the next poll, so the steps until then are read one by one. */
    private void watch() {
        for (int read = 0; read < WATCHED_STEPS; read++) {
            chaos.attemptInPoller(Promises.queryOf(promises.views.keySet())).ifPresent(promises::rightAndConsistent);
        }
    }

    private void define(int left) {
        for (int failures = 0; undefined.size() > left && failures < 3; ) {
            if (chaos.attempt(undefined.peek()).isPresent()) {
                undefined.remove();
            } else {
                failures++;
            }
        }
    }

    private void feed(boolean withStatements) {
        for (Inflow inflow : inflows) {
            int changes = inflow instanceof Prices ? (withStatements ? random.nextInt(2) : 0) : random.nextInt(3);
            IntStream.range(0, changes).forEach(unused -> inflow.change());
        }
        chaos.diary.add("the inputs are at " + oracle.now());
    }

    private void interfere() throws IOException {
        int kind = random.nextInt(20);
        if (!undefined.isEmpty()) {
            return;
        }
        if (kind % 2 == 0) {
            promises.subscribers.keySet().forEach(reader -> chaos.attempt("a subscriber reads", reader::catchUp));
        }
        if (kind < 6) {
            read();
        } else if (kind < 9 && !sinks.isEmpty()) {
            String sink = pick(sinks);
            chaos.attempt("ALTER SINK " + sink + (paused.add(sink) ? " PAUSE" : " RESUME"));
        } else if (kind == 9 && !replacements.isEmpty()) {
            replaced = true;
            chaos.attempt(replacements.remove(random.nextInt(replacements.size())));
        } else if ((kind == 10 || kind == 11) && !promises.tables.isEmpty()) {
            compactOutside(pick(promises.tables.keySet()));
        } else if (kind == 12 && !skippedAhead) {
            skippedAhead = true;
            chaos.diary.add("eleven minutes pass");
            world.skip(PAST_EVERY_GRACE_MILLIS);
        }
    }

    private void read() {
        if (!promises.views.isEmpty()) {
            chaos.attempt(Promises.queryOf(promises.views.keySet())).ifPresent(promises::rightAndConsistent);
        }
    }

    /** Readers of a view need its recent snapshots, so only a sink's are expired. */
    private void compactOutside(String table) throws IOException {
        chaos.diary.add("another engine compacts " + table);
        world.outside(table, other -> {
            other.compact(random);
            if (!table.startsWith("public.") && random.nextBoolean()) {
                other.expireAllButNewest();
            }
        });
    }

    private String pick(Collection<String> names) {
        return Iterables.get(names, random.nextInt(names.size()));
    }

    /** Once all has settled, a process of the other kind takes over, and is given one more change. */
    private void judge() throws IOException {
        World.Node survivor = chaos.calm();
        undefined.forEach(survivor::execute);
        paused.forEach(sink -> survivor.execute("ALTER SINK " + sink + " RESUME"));
        flush();
        promises.upToDate(survivor);
        promises.subscribers.keySet().forEach(reader -> reader.catchUp(survivor));

        try (Lake near = world.lakeOf("")) {
            List<Integer> earlier = oracle.now();
            Map<String, Table> before = committed(survivor, near);
            Set<String> oldFiles = fileNames();
            World.Node successor = chaos.handOver();
            tape.oldestRead = tape.version();
            bank.chunks = 0;
            inflows.get(random.nextInt(inflows.size())).change();
            world.run(FIRST_STEP_MILLIS);
            read();
            successor.execute("FLUSH");
            Map<String, Table> after = committed(successor, near);

            promises.upToDate(successor);
            promises.subscribers.keySet().forEach(reader -> reader.catchUp(successor));
            promises.exactlyOnce(after);
            if (!after.isEmpty()) {
                String table = pick(after.keySet());
                promises.rightAtEveryCommit(table, after.get(table));
            }
            promises.open(after);
            promises.proportional(earlier, oldFiles, before, after);
            assertThat(tape.oldestRead)
                    .as("Proportional: the first offset read")
                    .isGreaterThanOrEqualTo(inflows.contains(tape) ? earlier.get(0) : 0);
            assertThat(bank.chunks).as("Proportional: the chunks copied again").isZero();
            if (!replaced) {
                Promises.notRebuilt(before, after);
            }
        }
    }

    private Set<String> fileNames() throws IOException {
        try (Stream<Path> files = Files.walk(world.home)) {
            return files.map(file -> file.getFileName().toString()).collect(Collectors.toSet());
        }
    }

    /** The first may still hear of the last faults. */
    private void flush() {
        assertThat(IntStream.range(0, FLUSH_ATTEMPTS)
                        .anyMatch(unused -> chaos.attempt("FLUSH").isPresent()))
                .as("a FLUSH succeeds once the faults have ended")
                .isTrue();
    }

    private Map<String, Table> committed(World.Node process, Lake near) {
        return Maps.toMap(
                promises.tables.keySet(),
                name -> name.startsWith("far.") ? process.table(name) : World.pinned(near, name));
    }

    @Override
    public void close() {
        chaos.close();
        Stream.concat(Stream.of(tape, bank), promises.ledgers.keySet().stream()).forEach(Remote::close);
    }
}
