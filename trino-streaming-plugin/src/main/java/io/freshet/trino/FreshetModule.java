package io.freshet.trino;

import com.google.inject.Binder;
import com.google.inject.Module;
import com.google.inject.Scopes;
import io.airlift.configuration.ConfigBinder;
import io.trino.plugin.iceberg.IcebergConnector;
import java.util.List;
import org.weakref.jmx.guice.ExportBinder;

/** The parts that last as long as the catalog. */
record FreshetModule(CatalogSetup setup, IcebergConnector iceberg) implements Module {
    @Override
    public void configure(Binder binder) {
        ConfigBinder.configBinder(binder).bindConfig(FreshetConfig.class);
        binder.bind(CatalogSetup.class).toInstance(setup);
        binder.bind(Wrapped.class).toInstance(new Wrapped(iceberg));
        for (Class<?> part : List.of(
                FreshetConnector.class,
                FreshetRuntime.class,
                FreshetStatistics.class,
                FreshetSplits.class,
                FreshetProcedures.class,
                Transactions.class,
                Policy.class,
                Notices.class,
                WarehouseCheck.class)) {
            binder.bind(part).in(Scopes.SINGLETON);
        }
        ExportBinder.newExporter(binder).export(FreshetStatistics.class).withGeneratedName();
    }
}
