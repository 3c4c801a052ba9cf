package io.freshet.connectors;

import com.google.common.base.Suppliers;
import io.freshet.testing.MysqlService;
import io.freshet.testing.PostgresService;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A new database for a JDBC sink, and a client that looks into it. */
record JdbcTarget(Server server, Map<String, String> options, Connection connection) implements AutoCloseable {
    private static final Supplier<MysqlService> MARIADB = Suppliers.memoize(MysqlService::startMariaDb);
    private static final Supplier<MysqlService> MYSQL = Suppliers.memoize(MysqlService::startMysql);

    enum Server {
        POSTGRES,
        MYSQL,
        /** PostgreSQL, which understands the statements that are meant for CrateDB. */
        AS_CRATE
    }

    /** MariaDB stands for MySQL, which takes long to start, unless {@code -Dfreshet.mysql=true}. */
    static JdbcTarget on(Server server) throws SQLException {
        if (server == Server.MYSQL) {
            MysqlService mysql = (Boolean.getBoolean("freshet.mysql") ? MYSQL : MARIADB).get();
            String database = mysql.createDatabase();
            String url = "jdbc:mysql://%s:%d/%s".formatted(mysql.host(), mysql.port(), database);
            return new JdbcTarget(
                    server,
                    Map.of("jdbc.url", url, "user", MysqlService.USER, "password", MysqlService.PASSWORD),
                    mysql.connect(database));
        }
        PostgresService postgres = PostgresService.shared();
        String database = postgres.createDatabase();
        String url = postgres.url(database).replace("postgresql", server == Server.POSTGRES ? "postgresql" : "crate");
        JdbcTarget target = new JdbcTarget(
                server,
                Map.of("jdbc.url", url + "?user=" + PostgresService.USER + "&password=" + PostgresService.PASSWORD),
                postgres.connect(database));
        target.run("SET TIME ZONE 'UTC'");
        return target;
    }

    /** The options of a sink into one of its tables. */
    String with(String table) {
        return options.entrySet().stream()
                .map(option -> option.getKey() + " = '" + option.getValue() + "'")
                .collect(Collectors.joining(", ", "connector = 'jdbc', table.name = '" + table + "', ", ""));
    }

    /** Runs a statement, and gives each row as its values with bars between them. */
    List<String> run(String sql) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (Statement statement = connection.createStatement()) {
            ResultSet found = statement.execute(sql) ? statement.getResultSet() : null;
            while (found != null && found.next()) {
                StringJoiner row = new StringJoiner("|");
                for (int column = 1; column <= found.getMetaData().getColumnCount(); column++) {
                    row.add(found.getString(column));
                }
                rows.add(row.toString());
            }
        }
        return rows;
    }

    /** Ends the other clients' connections to this database. */
    void disconnectOthers() throws SQLException {
        if (server != Server.MYSQL) {
            run(
                    "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()");
            return;
        }
        for (String id :
                run("SELECT id FROM information_schema.processlist WHERE db = database() AND command = 'Sleep'")) {
            run("KILL " + id);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
