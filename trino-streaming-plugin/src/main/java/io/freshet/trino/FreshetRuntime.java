package io.freshet.trino;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.inject.Inject;
import io.airlift.log.Logger;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.runtime.Access;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Host;
import io.freshet.runtime.Session;
import io.freshet.runtime.SessionContext;
import io.freshet.runtime.Statistics;
import io.freshet.runtime.deployment.Threads;
import io.freshet.sql.Dialect;
import io.trino.spi.Node;
import io.trino.spi.StandardErrorCode;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorSession;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** The coordinator's connection to the deployment. Trino starts while the catalog is down, and this connects later. */
final class FreshetRuntime {
    private static final Logger LOG = Logger.get(FreshetRuntime.class);
    private static final Duration RETRY = Duration.ofSeconds(5);

    private final CatalogSetup setup;
    private final Wrapped iceberg;
    private final boolean coordinator;
    private final Set<String> catalogNames;
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("trino"));
    private volatile @Nullable Freshet freshet;
    private volatile boolean closed;

    @Inject
    FreshetRuntime(CatalogSetup setup, FreshetConfig config, Wrapped iceberg, Node node) {
        this.setup = setup;
        this.iceberg = iceberg;
        coordinator = node.isCoordinator();
        catalogNames = ImmutableSet.<String>builder()
                .add(setup.catalogName())
                .addAll(Lists.transform(config.getCatalogAliases(), name -> name.toLowerCase(Locale.ROOT)))
                .build();
    }

    @PostConstruct
    public void start() {
        if (coordinator) {
            threads.execute(this::connect);
        }
    }

    @PreDestroy
    public void stop() {
        closed = true;
        try {
            synchronized (this) {
                if (freshet != null) {
                    Calls.run(freshet::close);
                }
            }
        } finally {
            threads.shutdownNow();
        }
    }

    String catalogName() {
        return setup.catalogName();
    }

    /** For work that must not hold one of Trino's threads. */
    ExecutorService threads() {
        return threads;
    }

    /** The embedded catalog has none of its own tables until Freshet has opened it, and Trino does not create them. */
    void awaitEmbeddedCatalog() {
        if (setup.settings().embedded()) {
            Calls.run(this::open);
        }
    }

    <T> T call(Function<Freshet, T> work) {
        return Calls.get(() -> work.apply(open()));
    }

    void run(Consumer<Freshet> work) {
        Calls.run(() -> work.accept(open()));
    }

    /** A session in which names without a catalog are in this one. */
    Session newSession(ConnectorSession session, Dialect dialect, Access access) {
        return newSession(session, dialect, catalogName(), SessionContext.SHELL.schema(), access);
    }

    Session newSession(ConnectorSession session, Dialect dialect, String catalog, String schema, Access access) {
        ZoneId zone = dialect == Dialect.TRINO ? session.getTimeZoneKey().getZoneId() : SessionContext.SHELL.timeZone();
        Session opened =
                call(open -> open.newSession(new SessionContext(dialect, catalog, schema, zone, catalogNames, access)));
        // Trino does not count what a script's queries hold.
        opened.limitQueries(Runtime.getRuntime().maxMemory() / 8);
        return opened;
    }

    Statistics statistics() {
        Freshet open = freshet;
        return open == null ? Statistics.NONE : open.statistics();
    }

    private Freshet open() {
        Freshet open = freshet;
        return open != null ? open : openOnce();
    }

    private synchronized Freshet openOnce() {
        checkState(coordinator, "Only the coordinator opens Freshet");
        if (closed) {
            throw new TrinoException(
                    StandardErrorCode.SERVER_SHUTTING_DOWN, "Catalog " + catalogName() + " is shutting down");
        }
        Freshet open = freshet;
        if (open == null) {
            open = Freshet.open(setup.settings(), new TrinoHost());
            open.registerMetrics(catalogName());
            freshet = open;
        }
        return open;
    }

    private void connect() {
        while (!closed) {
            try {
                Calls.run(this::open);
                return;
            } catch (RuntimeException e) {
                LOG.warn("Catalog %s cannot maintain views yet: %s", catalogName(), FreshetException.describe(e));
            }
            try {
                Thread.sleep(RETRY);
            } catch (InterruptedException e) {
                return;
            }
        }
    }

    private final class TrinoHost implements Host {
        @Override
        public Catalog openCatalog(CatalogSpec spec) {
            return setup.borrowsCatalog() && spec.equals(setup.settings().catalog())
                    ? new BorrowedCatalog(iceberg)
                    : spec.open();
        }
    }
}
