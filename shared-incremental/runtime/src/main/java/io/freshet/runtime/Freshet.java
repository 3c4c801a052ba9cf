package io.freshet.runtime;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.freshet.engine.source.Source;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.SourceDefinition;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.maintain.Maintenance;
import io.freshet.runtime.maintain.ViewRows;
import io.freshet.runtime.monitor.JmxMetrics;
import io.freshet.runtime.monitor.Report;
import io.freshet.runtime.session.RecentViews;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** A process's connection to a deployment. While it is open it maintains the views, if its settings and the lease allow. */
public final class Freshet implements AutoCloseable {
    private final Deployment deployment;
    private final Maintenance maintenance;
    private final RecentViews recent;
    private volatile @Nullable JmxMetrics metrics;

    private Freshet(Deployment deployment) {
        this.deployment = deployment;
        recent = new RecentViews(deployment.scratch().budget());
        maintenance = new Maintenance(deployment);
    }

    public static Freshet open(Settings settings) {
        return open(settings, Host.DEFAULT);
    }

    public static Freshet open(Settings settings, Host host) {
        return new Freshet(new Deployment(settings, host));
    }

    public Session newSession() {
        return newSession(SessionContext.SHELL);
    }

    public Session newSession(SessionContext context) {
        return new Session(deployment, maintenance, recent, context);
    }

    /** A session for a server's client, none of whose queries may hold more than this many bytes of rows. */
    public ClientSession newClientSession(SessionContext context, long resultBytes) {
        return new ClientSession(newSession(context), recent, resultBytes);
    }

    /** All that the deployment defines now. */
    public Definitions definitions() {
        return deployment.control().refresh().definitions();
    }

    /** The deployment's own catalog, which the caller does not close. */
    public Lake lake() {
        return deployment.tables().lake(null);
    }

    /** A definition's catalog with its passwords, for a host that opens it by itself. */
    public CatalogSpec unseal(CatalogSpec catalog) {
        return deployment.vault().unseal(catalog);
    }

    /** A source for a host to read by itself and to close. Its splits hold its passwords. */
    public Source openSource(SourceDefinition definition) {
        return deployment.connectors().open(definition.spec());
    }

    /** A definition's Iceberg table, as its catalog has it now. */
    public Table table(Definition.Located definition) {
        return deployment.tables().load(definition);
    }

    /**
     * The rows of views by id, all healthy ones at one epoch.
     *
     * @throws FreshetException if one has yet to catch up for the first time, or lags by more than its {@code max_staleness}
     */
    public Map<String, ViewRows> readViews(List<String> ids) {
        Definitions definitions = definitions();
        Map<String, ViewRows> read = maintenance.read(ids, progress -> {});
        return Maps.toMap(ids, id -> ViewRows.of((ViewDefinition) definitions.require(id), read));
    }

    /** The same for all views, for a host that learns only later which a query reads. {@link ViewRows#of} picks one. */
    public Map<String, ViewRows> readAllViews() {
        return maintenance.read(
                Lists.transform(definitions().ofType(ViewDefinition.class), Definition::id), progress -> {});
    }

    /** Announces a commit to a table of the deployment's catalog, so that the next read of a view shows it. */
    public void tableChanged(String schema, String name) {
        maintenance.tableChanged(new TablePlace(null, schema, name));
        recent.changed();
    }

    /** How the deployment and each of its relations are doing. */
    public Report report() {
        return Report.of(deployment, maintenance);
    }

    /** Shows the metrics through JMX until this is closed, under the host's name for the deployment's catalog. */
    public synchronized void registerMetrics(String catalog) {
        if (metrics == null) {
            metrics = new JmxMetrics(this::report, catalog);
        }
    }

    public Statistics statistics() {
        return maintenance.statistics();
    }

    /** For a host with a {@link Host.Driver}: does what is due, and says whether there may be more to do at once. */
    public boolean advance() {
        return maintenance.advance();
    }

    /** Takes a checkpoint, commits it, and frees the lease. */
    @Override
    public void close() {
        Optional.ofNullable(metrics).ifPresent(JmxMetrics::close);
        try {
            maintenance.close();
        } finally {
            deployment.close();
        }
    }
}
