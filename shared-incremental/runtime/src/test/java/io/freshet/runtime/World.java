package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.catalog.LocalFileIO;
import io.freshet.runtime.execute.StageExecutor;
import io.freshet.runtime.subscribe.ChangeFeed;
import io.freshet.sql.statement.Name;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/** One home with a clock of its own, and processes that run only when the test or a waiting statement lets them. */
final class World {
    private static final long TICK_MILLIS = 40;
    private static final int MAX_PAUSES = 20_000;

    final Path home;
    final Random random;
    final List<Node> nodes = new ArrayList<>();
    final Map<String, String> environment = new HashMap<>();
    private Node running;
    private long nowMillis = System.currentTimeMillis() / 60_000 * 60_000;

    World(Path home, long seed) {
        this.home = home;
        environment.put("XDG_CONFIG_HOME", home.resolve("config").toString());
        random = new Random(seed);
    }

    /** Starts a process. Settings are given as names and values in turn. */
    Node start(String... settings) {
        return new Node().open(settings);
    }

    long nowMillis() {
        return nowMillis;
    }

    /** The catalog of a table: a second one for the namespace {@code far}, and the home's for any other. */
    Lake lakeOf(String table) {
        return Lake.open(
                table.startsWith("far.")
                        ? CatalogSpec.fromOptions(
                                new Options("far", Map.of("catalog.type", "storage", "warehouse.path", home + "/far")))
                        : CatalogSpec.embedded(home));
    }

    /** A table as it is now, which outlives its catalog. */
    static Table pinned(Lake lake, String name) {
        Table table = lake.load(TableIdentifier.parse(name)).orElseThrow();
        return new BaseTable(
                new StaticTableOperations(
                        ((HasTableOperations) table).operations().current(), new LocalFileIO(), null),
                name,
                report -> {});
    }

    /** The statement that makes a sink into a table, and names it after that table. */
    String sinkInto(String table, String query, String options) {
        TableIdentifier name = TableIdentifier.parse(table);
        return "CREATE SINK IF NOT EXISTS %s AS %s WITH (connector = 'iceberg', database.name = '%s', table.name = '%1$s', %s%s)"
                .formatted(
                        name.name(),
                        query,
                        name.namespace(),
                        table.startsWith("far.")
                                ? "catalog.type = 'storage', warehouse.path = '" + home + "/far', "
                                : "",
                        options);
    }

    /** Works on a table, if it exists, as another engine would. */
    void outside(String table, Meddler work) throws IOException {
        try (Lake lake = lakeOf(table)) {
            Optional<Table> found = lake.load(TableIdentifier.parse(table));
            if (found.isPresent()) {
                work.use(new OutsideWriter(found.get()));
            }
        }
    }

    interface Meddler {
        void use(OutsideWriter writer) throws IOException;
    }

    /** A hook for a {@link Remote}, which makes its calls subject to the faults of the process that makes them. */
    void call(String call) {
        running.faults.at(call);
    }

    void skip(long millis) {
        nowMillis += millis;
    }

    /** Lets every process that is not in the middle of something do a little. */
    void tick() {
        nowMillis += TICK_MILLIS;
        List.copyOf(nodes).forEach(Node::work);
    }

    void run(long millis) {
        for (long end = nowMillis + millis; nowMillis < end; ) {
            tick();
        }
    }

    /** A process. */
    final class Node implements Host, Host.Driver, AutoCloseable {
        final Faults faults = new Faults();
        /** The catalogs that it has opened, with their passwords. */
        final List<CatalogSpec> opened = new ArrayList<>();

        boolean clustered;

        /** The budget of the views, once this process maintains them. */
        MemoryBudget budget;

        long stepRows = 1 << 17;
        private final List<Runnable> queued = new ArrayList<>();
        private Freshet freshet;
        private Session session;
        private boolean working;
        private boolean inBackground;
        private int pauses;

        Node open(String... settings) {
            Map<String, String> values = new HashMap<>(Map.of("parallelism", "2"));
            for (int index = 0; index < settings.length; index += 2) {
                values.put(settings[index], settings[index + 1]);
            }
            running = this;
            freshet = Freshet.open(Settings.of(home, values), this);
            session = freshet.newSession();
            nodes.add(this);
            return this;
        }

        Result execute(String sql) {
            pauses = 0;
            running = this;
            return session.execute(sql);
        }

        ChangeFeed changes(String subscription) {
            pauses = 0;
            running = this;
            return session.changes(new Name(null, subscription));
        }

        void run(String... statements) {
            Stream.of(statements).forEach(this::execute);
        }

        Freshet freshet() {
            return freshet;
        }

        Session session() {
            return session;
        }

        /** A query's rows, in its own order, each as its values with spaces between. */
        List<String> query(String sql) {
            return Rows.of(execute(sql));
        }

        /** The committed table of a view, or any other in the catalog of its namespace. */
        Table table(String name) {
            try (Lake lake = lakeOf(name)) {
                return pinned(lake, name);
            }
        }

        /** Lets this process go on from within a background task, which hangs until the work is done. */
        void meanwhile(Runnable work) {
            boolean was = working;
            working = false;
            try {
                work.run();
            } finally {
                working = was;
            }
        }

        /**
         * Runs work while a call hangs. If that is a background task's, the process goes on, but for the tasks that were
         * queued with it, which may be waiting for it.
         */
        void hanging(Runnable work) {
            if (!inBackground) {
                frozen(work);
                return;
            }
            List<Runnable> older = List.copyOf(queued);
            queued.clear();
            inBackground = false;
            try {
                meanwhile(work);
            } finally {
                inBackground = true;
                queued.addAll(0, older);
            }
        }

        /** Runs work while this process stands still. */
        void frozen(Runnable work) {
            boolean was = working;
            working = true;
            try {
                work.run();
            } finally {
                working = was;
            }
        }

        private void work() {
            if (working || faults.dead()) {
                return;
            }
            Node caller = running;
            running = this;
            frozen(() -> {
                for (int count = queued.size(); count > 0 && !queued.isEmpty(); count--) {
                    Runnable task = queued.remove(0);
                    if (random.nextInt(4) == 0) {
                        queued.add(task);
                    } else {
                        inBackground = true;
                        task.run();
                        inBackground = false;
                    }
                }
                freshet.advance();
            });
            running = caller;
        }

        /** Ends the process with nothing more written. */
        void kill() {
            faults.die();
            close();
        }

        @Override
        public void close() {
            pauses = 0;
            freshet.close();
            nodes.remove(this);
        }

        @Override
        public Catalog openCatalog(CatalogSpec spec) {
            opened.add(spec);
            return faults.wrap(spec.open());
        }

        @Override
        public StageExecutor executor(int parallelism, Executor threads, Scratch scratch) {
            budget = scratch.budget();
            return clustered
                    ? new ClusterLikeExecutor(parallelism, scratch, new Random(random.nextLong()))
                    : Host.super.executor(parallelism, threads, scratch);
        }

        @Override
        public StageExecutor sideExecutor(int partitions, Executor threads, Scratch scratch) {
            return executor(partitions, threads, scratch);
        }

        @Override
        public long nowMillis() {
            return nowMillis;
        }

        @Override
        public Map<String, String> environment() {
            return environment;
        }

        @Override
        public long stepRows() {
            return stepRows;
        }

        @Override
        public boolean locksHome() {
            return false;
        }

        @Override
        public Optional<Host.Driver> driver() {
            return Optional.of(this);
        }

        @Override
        public void background(Runnable work) {
            queued.add(work);
        }

        @Override
        public void pause() {
            if (faults.dead()) {
                throw new FreshetException(ErrorCode.CANCELLED, "the process is dead");
            }
            assertThat(pauses++).as("pauses of one statement").isLessThan(MAX_PAUSES);
            tick();
        }
    }
}
