package io.freshet.trino;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;

import com.google.inject.Inject;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.runtime.LocalPaths;
import io.freshet.runtime.Settings;
import io.trino.spi.Node;
import io.trino.spi.TrinoException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Refuses a local warehouse that this node cannot see, before it reads nothing from it or writes where nobody looks. */
final class WarehouseCheck {
    private final Settings settings;
    private final String node;
    private final Path root;

    @Inject
    WarehouseCheck(CatalogSetup setup, Node node) {
        this(setup, node.getNodeIdentifier());
    }

    WarehouseCheck(CatalogSetup setup, String node) {
        settings = setup.settings();
        this.node = node;
        root = Path.of(setup.icebergProperties().getOrDefault("local.location", System.getProperty("java.io.tmpdir")));
    }

    /** Checks the folder of a table that exists. */
    void checkTable(String location) {
        checkHome();
        if (!settings.embedded() && LocalPaths.isLocal(location) && !exists(LocalPaths.pathOf(location))) {
            throw new TrinoException(
                    CONFIGURATION_INVALID,
                    "Node %s cannot see %s. Move the catalog's warehouse to object storage, or set local.location to a folder that all nodes share"
                            .formatted(node, location));
        }
    }

    void checkHome() {
        if (settings.embedded()
                && !Files.isDirectory(settings.home().resolve("warehouse").resolve(ControlTable.NAMESPACE))) {
            throw new TrinoException(
                    CONFIGURATION_INVALID,
                    "Node %s cannot see the warehouse in %s. Set freshet.home to a folder that all nodes share, or set iceberg.catalog.type"
                            .formatted(node, settings.home()));
        }
    }

    private boolean exists(Path path) {
        return Files.exists(Path.of(root.toString(), path.toString()));
    }
}
