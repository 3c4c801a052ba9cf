package io.freshet.connectors.mysql;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** A session on a MySQL or MariaDB server, for all that is asked in SQL. It never waits long for a lock. */
final class Server implements AutoCloseable {
    static final int NO_SUCH_DATABASE = 1049;
    static final int NO_SUCH_TABLE = 1146;
    static final int ACCESS_DENIED = 1227;

    private static final int SYNTAX_ERROR = 1064;

    /** Whether a replica logs the changes that it applies, by the name that MySQL has given it since 8.0.26. */
    private static final String RELAYS = "log_replica_updates";

    /** What each setting must be, where the server has it. */
    private static final ImmutableMap<String, String> REQUIRED = ImmutableMap.of(
            "log_bin", "ON",
            "binlog_format", "ROW",
            "binlog_row_image", "FULL",
            "binlog_row_value_options", "",
            "binlog_transaction_compression", "OFF",
            "log_bin_compress", "OFF",
            "binlog_order_commits", "ON",
            "binlog_alter_two_phase", "OFF");

    private final MysqlSettings settings;
    private final Connection connection;
    private final Map<String, String> variables = new HashMap<>();
    private String statusQuery = "SHOW BINARY LOG STATUS";

    Server(MysqlSettings settings) throws SQLException {
        this.settings = settings;
        connection = settings.connect();
        try {
            execute(
                    "SET autocommit = 1, time_zone = '+00:00', sql_mode = '', sql_quote_show_create = 1, lock_wait_timeout = 1, innodb_lock_wait_timeout = 1");
            query("SHOW GLOBAL VARIABLES").forEach(row -> variables.put(row.get(0), row.get(1)));
        } catch (SQLException e) {
            close();
            throw e;
        }
        statusQuery = isMariaDb() ? "SHOW MASTER STATUS" : statusQuery;
    }

    boolean isMariaDb() {
        return variable("version").contains("MariaDB");
    }

    /** A global variable as of connecting; empty if the server has none of this name. */
    String variable(String name) {
        return variables.getOrDefault(name, "");
    }

    /** What tells this server from its replicas, whose logs have other places. */
    String identity() {
        return variable(isMariaDb() ? "server_id" : "server_uuid");
    }

    TableName canonical(TableName name) {
        return variable("lower_case_table_names").equals("0") ? name : name.inLowerCase();
    }

    /** Refuses a server whose log would not tell every change in full. */
    void checkSettings() throws SQLException {
        Map<String, String> needed = new LinkedHashMap<>(REQUIRED);
        String relays = variables.containsKey(RELAYS) ? RELAYS : "log_slave_updates";
        if (variable(relays).equals("OFF") && isReplica()) {
            needed.put(relays, "ON");
        }
        List<String> wrong = needed.entrySet().stream()
                .filter(required -> !variables
                        .getOrDefault(required.getKey(), required.getValue())
                        .equalsIgnoreCase(required.getValue()))
                .map(required -> "%s = %s (it is %s)"
                        .formatted(
                                required.getKey(),
                                required.getValue().isEmpty() ? "''" : required.getValue(),
                                variable(required.getKey())))
                .toList();
        if (!wrong.isEmpty()) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    "MySQL at %s does not log its changes in a form that can be followed; set %s"
                            .formatted(settings.address(), String.join(", ", wrong)));
        }
    }

    /** MariaDB shows a replica's status only with a further privilege. */
    private boolean isReplica() throws SQLException {
        if (!isMariaDb()) {
            return !query(variables.containsKey(RELAYS) ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS")
                    .isEmpty();
        }
        return variable("wsrep_on").equals("ON")
                || query("SHOW GLOBAL STATUS LIKE 'Slaves_running'").stream()
                        .anyMatch(row -> !row.get(1).equals("0"));
    }

    /** Refuses a table's definition, or a change to it, with a foreign key whose effects this server does not log. */
    void checkCascades(Words definition) {
        boolean cascades = Stream.of("delete", "update")
                .anyMatch(change ->
                        definition.contains("on", change, "cascade") || definition.contains("on", change, "set"));
        if (cascades && !variable("innodb_native_foreign_keys").equals("OFF") && !settings.ignoresCascades) {
            throw new UntraceableException(
                    "this server does not log what its foreign key's CASCADE or SET NULL does to it; if those never act, add "
                            + MysqlSettings.IGNORE_CASCADES + " = 'true' to the source");
        }
    }

    Place end() throws SQLException {
        List<String> status = status();
        return new Place(status.get(0), Long.parseLong(status.get(1)));
    }

    boolean logs(String database) throws SQLException {
        List<String> status = status();
        Splitter commas = Splitter.on(',');
        return status.get(2).isEmpty()
                ? !commas.splitToList(status.get(3)).contains(database)
                : commas.splitToList(status.get(2)).contains(database);
    }

    private List<String> status() throws SQLException {
        try {
            return query(statusQuery).stream().findFirst().orElseThrow(() -> new SQLException("log_bin is OFF"));
        } catch (SQLException e) {
            // MySQL renamed the statement in 8.2.
            if (e.getErrorCode() != SYNTAX_ERROR || statusQuery.contains("MASTER")) {
                throw e;
            }
            statusQuery = "SHOW MASTER STATUS";
            return status();
        }
    }

    /** Whether the log still reaches from this place to its end. */
    boolean holds(Place place) throws SQLException {
        return query("SHOW BINARY LOGS").stream()
                .anyMatch(file -> file.get(0).equals(place.file()) && Long.parseLong(file.get(1)) >= place.offset());
    }

    String createTable(TableName table) throws SQLException {
        return query("SHOW CREATE TABLE " + table.sql()).get(0).get(1);
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = statement()) {
            statement.execute(sql);
        }
    }

    /** The rows as text, with NULL as the empty string. */
    List<List<String>> query(String sql) throws SQLException {
        List<List<String>> rows = new ArrayList<>();
        try (Statement statement = statement();
                ResultSet result = statement.executeQuery(sql)) {
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(Strings.nullToEmpty(result.getString(column)));
                }
                rows.add(row);
            }
        }
        return rows;
    }

    Statement statement() throws SQLException {
        Statement statement = connection.createStatement();
        statement.setEscapeProcessing(false);
        return statement;
    }

    /** Any thread may call this. */
    @Override
    public void close() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LoggerFactory.getLogger(Server.class).debug("Cannot close the connection to {}", settings.address(), e);
        }
    }
}
