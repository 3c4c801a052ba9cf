package io.freshet.runtime.deployment;

import com.google.common.collect.Streams;
import io.freshet.engine.FreshetException;
import io.freshet.engine.capture.Spool;
import io.freshet.engine.io.FileStore;
import io.freshet.iceberg.catalog.WarehouseFileStore;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where the logs of databases are spooled: a folder for each source, beside the state. */
public final class Spools {
    private static final Logger LOG = LoggerFactory.getLogger(Spools.class);

    private Spools() {}

    public static Spool of(Deployment deployment, String sourceId) {
        FileStore files = deployment.control().documents().files();
        String folder = deployment.control().epochFolder().replaceFirst("[^/]+/$", "logs/") + sourceId + "/";
        return new Spool(
                files, folder, () -> list(files, folder), deployment.threads().background());
    }

    private static List<String> list(FileStore files, String folder) {
        if (!(files instanceof WarehouseFileStore warehouse && warehouse.io() instanceof SupportsPrefixOperations io)) {
            return List.of();
        }
        return Streams.stream(io.listPrefix(folder))
                .map(file -> file.location().substring(file.location().lastIndexOf('/') + 1))
                .toList();
    }

    /** Deletes the spool of a source that has been dropped, as far as it can. */
    public static void delete(Deployment deployment, String sourceId) {
        Spool spool = of(deployment, sourceId);
        try {
            for (String name : spool.lister().names()) {
                spool.files().delete(spool.folder() + name);
            }
        } catch (IOException | RuntimeException e) {
            LOG.warn("Cannot delete {}: {}", spool.folder(), FreshetException.describe(e));
        }
    }
}
