package io.freshet.trino;

import com.google.common.collect.Maps;
import com.google.inject.util.Modules;
import io.airlift.bootstrap.Bootstrap;
import io.airlift.configuration.ConfigurationFactory;
import io.trino.plugin.base.ConnectorContextModule;
import io.trino.plugin.base.Versions;
import io.trino.plugin.base.jmx.ConnectorObjectNameGeneratorModule;
import io.trino.plugin.base.jmx.MBeanServerModule;
import io.trino.plugin.iceberg.IcebergConnector;
import io.trino.plugin.iceberg.IcebergConnectorFactory;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import java.util.Map;
import java.util.Optional;
import org.weakref.jmx.guice.MBeanModule;

/** Gives the {@code freshet.*} properties to Freshet, and all others to the Iceberg connector. */
final class FreshetConnectorFactory implements ConnectorFactory {
    @Override
    public String getName() {
        return "freshet";
    }

    @Override
    public Connector create(String catalogName, Map<String, String> properties, ConnectorContext context) {
        Versions.checkStrictSpiVersionMatch(context, this);
        return Calls.get(() -> {
            Map<String, String> own = Maps.filterKeys(properties, name -> name.startsWith("freshet."));
            CatalogSetup setup = CatalogSetup.of(
                    catalogName,
                    new ConfigurationFactory(own).build(FreshetConfig.class),
                    Maps.filterKeys(properties, name -> !own.containsKey(name)));
            IcebergConnector iceberg = (IcebergConnector) IcebergConnectorFactory.createConnector(
                    catalogName, setup.icebergProperties(), context, Modules.EMPTY_MODULE, Optional.empty());
            try {
                return new Bootstrap(
                                "io.trino.bootstrap.catalog." + catalogName,
                                new MBeanModule(),
                                new MBeanServerModule(),
                                new ConnectorObjectNameGeneratorModule("io.freshet.trino", "freshet"),
                                new ConnectorContextModule(catalogName, context),
                                new FreshetModule(setup, iceberg))
                        .doNotInitializeLogging()
                        .disableSystemProperties()
                        .setRequiredConfigurationProperties(own)
                        .initialize()
                        .getInstance(FreshetConnector.class);
            } catch (RuntimeException e) {
                iceberg.shutdown();
                throw e;
            }
        });
    }
}
