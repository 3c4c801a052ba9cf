package io.freshet.iceberg.catalog;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.sqlite.SQLiteConfig;

/** Iceberg's JDBC catalog on a SQLite file, which any number of processes may open at once. */
final class EmbeddedCatalog {
    private static final int CONNECTIONS = 4;
    private static final int BUSY_MILLIS = 10_000;
    private static final int OPEN_ATTEMPTS = 12;

    private EmbeddedCatalog() {}

    static Catalog open(Path database, String warehouse, WarehouseFileIO io) {
        try {
            Files.createDirectories(requireNonNull(database.getParent()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        String url = "jdbc:sqlite:" + database.toUri();
        Map<String, String> properties = Map.of("uri", url, "warehouse", warehouse, "jdbc.schema-version", "V1");
        // Processes that set up one new file race to switch its journal and to add a column; the loser looks again.
        for (int attempt = 1; ; attempt++) {
            Connections connections = new Connections(url);
            try {
                JdbcCatalog catalog = new SqlCatalog(io, connections);
                catalog.initialize("freshet", properties);
                return catalog;
            } catch (UncheckedSQLException e) {
                connections.close();
                if (attempt == OPEN_ATTEMPTS) {
                    throw e;
                }
                Backoff.pause(attempt);
            }
        }
    }

    /** Connects without the driver manager, which does not see a driver in a plugin's class loader. */
    private static final class Connections extends JdbcClientPool {
        private final String url;

        Connections(String url) {
            super(CONNECTIONS, url, Map.of());
            this.url = url;
        }

        @Override
        protected Connection newClient() {
            SQLiteConfig config = new SQLiteConfig();
            config.setBusyTimeout(BUSY_MILLIS);
            config.setJournalMode(SQLiteConfig.JournalMode.WAL);
            config.setSynchronous(
                    LocalFileIO.FSYNC ? SQLiteConfig.SynchronousMode.FULL : SQLiteConfig.SynchronousMode.OFF);
            // Iceberg matches namespaces with LIKE.
            config.enableCaseSensitiveLike(true);
            try {
                return config.createConnection(url);
            } catch (SQLException e) {
                throw new UncheckedSQLException(e, "cannot open the database");
            }
        }
    }
}
