package io.freshet.spark.pipeline;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.MapMaker;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.memory.Scratch;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.write.Offload;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Host;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.execute.StageExecutor;
import io.freshet.runtime.session.Cursors;
import io.freshet.spark.catalog.SparkNames;
import io.freshet.spark.execute.Shares;
import io.freshet.spark.execute.SideExecutor;
import io.freshet.spark.execute.SparkExecutor;
import io.freshet.spark.execute.SparkOffload;
import io.freshet.spark.execute.WarehouseProbe;
import io.freshet.sql.statement.Name;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.iceberg.catalog.Catalog;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * A Spark application's hold on one deployment, shared by its sessions. It opens on first use, and closes with the
 * application or when the user stops its streaming query. Any thread may use it.
 */
public final class Attachment {
    private static final Map<Key, Attachment> OPEN = new ConcurrentHashMap<>();
    /** Above that of Spark's own hooks, so that the last checkpoint still has executors. */
    private static final int SHUTDOWN_PRIORITY = 1000;

    private final SparkSession spark;
    private final Key key;
    private final SparkSettings settings;
    private final Pipeline pipeline;
    private final Map<SparkSession, Pace> paces = new MapMaker().weakKeys().makeMap();
    private final Map<SparkSession, Cursors> cursors = new MapMaker().weakKeys().makeMap();
    private final Shares shares = new Shares();
    private final Set<Name> writtenTables = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Freshet> freshet = new CompletableFuture<>();
    private final Runnable shutdownHook = this::close;
    private final SparkListener applicationEnd = new SparkListener() {
        @Override
        public void onApplicationEnd(SparkListenerApplicationEnd end) {
            close();
        }
    };

    private record Key(SparkContext context, String identity) {}

    private Attachment(SparkSession spark, Key key) {
        this.spark = spark;
        this.key = key;
        settings = SparkSettings.of(spark);
        String deployment = settings.shared().deployment();
        pipeline = new Pipeline(
                spark,
                deployment.equals("default") ? "freshet" : "freshet_" + deployment,
                paceOf(spark),
                () -> freshet().newSession().execute("FLUSH"),
                this::close);
        try {
            freshet.complete(pipeline.promptly(() -> Freshet.open(settings.shared(), new SparkHost())));
        } catch (RuntimeException e) {
            freshet.completeExceptionally(e);
            pipeline.close();
            throw e;
        }
        freshet().registerMetrics(SparkNames.CATALOG);
        ShutdownHookManager.get().addShutdownHook(shutdownHook, SHUTDOWN_PRIORITY);
        key.context().addSparkListener(applicationEnd);
        if (settings.shared().maintain()
                && !freshet().definitions().ofType(Definition.Computed.class).isEmpty()) {
            pipeline.startUnlessOnDemand();
        }
    }

    /** The deployment that a session's settings name. */
    public static Attachment of(SparkSession spark) {
        Key key = new Key(spark.sparkContext(), SparkSettings.identity(spark));
        Attachment attachment;
        Optional.ofNullable(OPEN.get(key))
                .filter(open -> open.pipeline.stoppedByUser())
                .ifPresent(Attachment::close);
        synchronized (OPEN) {
            attachment = OPEN.get(key);
            if (attachment == null) {
                attachment = new Attachment(spark, key);
                OPEN.put(key, attachment);
            }
        }
        attachment.followTrigger(spark);
        return attachment;
    }

    /** The same, unless that would create the deployment. */
    public static Optional<Attachment> existing(SparkSession spark) {
        return SparkSettings.mayExist(spark) ? Optional.of(of(spark)) : Optional.empty();
    }

    /** Takes the last checkpoints, while Spark is still there to run them. */
    public static void closeAll() {
        List.copyOf(OPEN.values()).forEach(Attachment::close);
    }

    /** Takes a session's trigger when it has changed there. The clones that streaming queries hold never change theirs. */
    private void followTrigger(SparkSession spark) {
        Pace pace = paceOf(spark);
        Pace before = paces.put(spark, pace);
        if (before != null && !before.equals(pace)) {
            pipeline.setPace(pace);
        }
    }

    private static Pace paceOf(SparkSession spark) {
        return Pace.parse(spark.conf().get(Pace.SETTING, ""));
    }

    public Freshet freshet() {
        return freshet.join();
    }

    /** Runs work that waits for maintenance, which first learns of the tables that Spark has written. */
    public <T> T waitingFor(Function<Freshet, T> work) {
        for (Name table : List.copyOf(writtenTables)) {
            writtenTables.remove(table);
            freshet().tableChanged(requireNonNull(table.schema()), table.name());
        }
        return pipeline.promptly(() -> work.apply(freshet()));
    }

    /** Notes that a statement of Spark's writes a table, so that the next read of a view shows it. */
    public void writing(String schema, String name) {
        writtenTables.add(new Name(schema, name));
    }

    /** Returns when the streaming query has ended. */
    public void await() {
        if (!settings.shared().maintain()) {
            throw new FreshetException(
                    ErrorCode.UNAVAILABLE,
                    "this application does not maintain the views, so there is nothing to await; "
                            + "start it with spark.freshet.maintain=true");
        }
        pipeline.await();
    }

    public Cursors cursors(SparkSession session) {
        return cursors.computeIfAbsent(session, unused -> new Cursors());
    }

    public List<Shares.Share> shares() {
        return shares.list();
    }

    /** The name and options by which the user's Iceberg runtime reaches a catalog; the deployment's if none is given. */
    public Map.Entry<String, Map<String, String>> icebergOptions(@Nullable CatalogSpec catalog) {
        SparkCatalogOptions named = settings.catalog();
        if (catalog == null && named != null) {
            return Map.entry(named.name(), named.options());
        }
        CatalogSpec spec =
                catalog == null ? settings.shared().catalog() : freshet().unseal(catalog);
        // A JDBC catalog has only the tables that were made under its name.
        return Map.entry(spec.properties().getOrDefault("name", "freshet"), SparkCatalogOptions.describe(spec));
    }

    private void close() {
        synchronized (OPEN) {
            if (OPEN.remove(key, this)) {
                cursors.values().forEach(Cursors::close);
                pipeline.close();
                freshet().close();
            }
        }
        if (!ShutdownHookManager.get().isShutdownInProgress()) {
            ShutdownHookManager.get().removeShutdownHook(shutdownHook);
            if (!key.context().isStopped()) {
                key.context().removeSparkListener(applicationEnd);
            }
        }
    }

    private final class SparkHost implements Host {
        private volatile @Nullable SparkExecutor main;

        @Override
        public Catalog openCatalog(CatalogSpec spec) {
            SparkCatalogOptions named = settings.catalog();
            return named != null && spec.equals(settings.shared().catalog()) ? named.open() : spec.open();
        }

        @Override
        public StageExecutor executor(int parallelism, java.util.concurrent.Executor threads, Scratch scratch) {
            SparkExecutor executor = new SparkExecutor(
                    spark, key.identity(), parallelism, settings.executorMemory(), probe(), pipeline, shares);
            main = executor;
            return executor;
        }

        @Override
        public StageExecutor sideExecutor(int partitions, java.util.concurrent.Executor threads, Scratch scratch) {
            return new SideExecutor(
                    requireNonNull(main).beside(partitions), Host.super.sideExecutor(partitions, threads, scratch));
        }

        private @Nullable WarehouseProbe probe() {
            CatalogSpec catalog = settings.shared().catalog();
            String warehouse = Objects.requireNonNullElse(catalog.warehouse(), "");
            boolean local = warehouse.startsWith("file:");
            return local && !key.context().isLocal()
                    ? WarehouseProbe.of(Path.of(warehouse.replaceFirst("^file:(//)?", "")))
                    : null;
        }

        @Override
        public Offload offload() {
            return SparkOffload.inNoJobGroup(key.context());
        }

        @Override
        public long stepRows() {
            return settings.stepRows();
        }
    }
}
