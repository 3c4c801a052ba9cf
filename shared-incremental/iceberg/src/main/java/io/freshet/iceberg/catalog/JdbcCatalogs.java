package io.freshet.iceberg.catalog;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedSQLException;

/** Connects to Iceberg's JDBC catalog in a database of the user's. */
final class JdbcCatalogs {
    private static final int CONNECTIONS = 4;
    private static final int VALIDATION_SECONDS = 3;

    /** The driver manager does not see a driver in a plugin's class loader, so those that Freshet ships are named. */
    private static final List<String> DRIVERS =
            List.of("org.postgresql.Driver", "org.mariadb.jdbc.Driver", "com.mysql.cj.jdbc.Driver", "org.sqlite.JDBC");

    private JdbcCatalogs() {}

    private static final class Broken extends SQLException {
        private static final long serialVersionUID = 1L;

        Broken() {
            super("the connection is broken, and no new one can be made");
        }
    }

    static Catalog open(String name, String url, String warehouse, Map<String, String> login, WarehouseFileIO io) {
        Properties properties = new Properties();
        // PostgreSQL's driver counts seconds and MySQL's milliseconds. The URL's own settings win.
        boolean seconds = url.startsWith("jdbc:postgresql:");
        if (seconds || url.matches("jdbc:(mysql|mariadb):.*")) {
            properties.put("connectTimeout", seconds ? "3" : "3000");
            properties.put("socketTimeout", seconds ? "20" : "20000");
        }
        properties.putAll(login);
        JdbcClientPool connections = new JdbcClientPool(CONNECTIONS, url, Map.of()) {
            @Override
            protected Connection newClient() {
                try {
                    return connect(url, properties);
                } catch (SQLException e) {
                    throw new UncheckedSQLException(e, "cannot connect to the database");
                }
            }

            /** Replaces a broken connection before its use. An update is never repeated: it would be refused because of itself. */
            @Override
            public <R> R run(Action<R, Connection, SQLException> action, boolean retry)
                    throws SQLException, InterruptedException {
                return super.run(
                        connection -> {
                            if (!connection.isValid(VALIDATION_SECONDS)) {
                                throw new Broken();
                            }
                            return action.run(connection);
                        },
                        true);
            }

            @Override
            protected boolean isConnectionException(Exception e) {
                return e instanceof Broken;
            }
        };
        try {
            SqlCatalog catalog = new SqlCatalog(io, connections);
            catalog.initialize(name, Map.of("uri", url, "warehouse", warehouse));
            return catalog;
        } catch (RuntimeException e) {
            connections.close();
            throw e;
        }
    }

    private static Connection connect(String url, Properties properties) throws SQLException {
        List<Driver> drivers =
                DRIVERS.stream().flatMap(name -> driver(name).stream()).toList();
        for (String spelling : List.of(url, url.replaceFirst("^jdbc:mysql:", "jdbc:mariadb:"))) {
            for (Driver driver : drivers) {
                if (driver.acceptsURL(spelling)) {
                    return driver.connect(spelling, properties);
                }
            }
        }
        return DriverManager.getConnection(url, properties);
    }

    private static Optional<Driver> driver(String name) {
        try {
            return Optional.of(Class.forName(name)
                    .asSubclass(Driver.class)
                    .getConstructor()
                    .newInstance());
        } catch (ReflectiveOperationException absent) {
            return Optional.empty();
        }
    }
}
