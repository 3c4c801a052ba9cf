package io.freshet.connectors.mysql;

import io.freshet.connectors.cdc.Database;
import io.freshet.connectors.cdc.Log;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.capture.UpstreamTable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A MySQL or MariaDB server. Nothing is reserved there: its log holds every table, until it expires. */
final class MysqlDatabase implements Database {
    private final MysqlSettings settings;

    MysqlDatabase(MysqlSettings settings) {
        this.settings = settings;
    }

    @Override
    public String start() {
        try (Log log = open(null)) {
            return log.position();
        }
    }

    @Override
    public UpstreamTable describe(String table) {
        try (Server server = connect()) {
            server.checkSettings();
            TableName name = server.canonical(TableName.parse(table, settings.database));
            String definition = server.createTable(name);
            Layout layout = Layout.parse(name, definition, server.isMariaDb());
            if (layout.key().isEmpty()) {
                throw new UntraceableException("it has no primary key");
            }
            if (!server.logs(name.database())) {
                throw new UntraceableException("its database is not logged; change binlog_do_db or binlog_ignore_db");
            }
            Words words = new Words(definition);
            server.checkCascades(words);
            if (server.isMariaDb() && hasHashedUniqueKey(words)) {
                throw new UntraceableException(
                        "its UNIQUE key USING HASH has a hidden column in the log; give that key a prefix that fits a B-tree");
            }
            return layout.describe();
        } catch (UntraceableException e) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED, "cannot follow upstream table " + table + ", as " + e.reason());
        } catch (SQLException e) {
            if (e.getErrorCode() == Server.NO_SUCH_TABLE || e.getErrorCode() == Server.NO_SUCH_DATABASE) {
                throw new FreshetException(
                        ErrorCode.NOT_FOUND,
                        "table " + TableName.parse(table, settings.database) + " does not exist in MySQL at "
                                + settings.address());
            }
            throw failure("look up table " + table + " in", e);
        }
    }

    private static boolean hasHashedUniqueKey(Words createTable) {
        createTable.accept("create", "table");
        TableName.read(createTable, "");
        return createTable.list().stream()
                .anyMatch(element -> element.at("unique") && element.contains("using", "hash"));
    }

    @Override
    public Log open(@Nullable String position) {
        Server server = connect();
        try {
            server.checkSettings();
            return open(
                    server,
                    position == null
                            ? new BinlogPosition(server.identity(), server.end(), 0, List.of())
                            : BinlogPosition.parse(position));
        } catch (IOException | SQLException e) {
            server.close();
            throw failure("read the binary log of", e);
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    private Log open(Server server, BinlogPosition start) throws IOException, SQLException {
        if (!start.server().equals(server.identity())) {
            throw lost("is another server than the one that was read so far");
        }
        if (!server.holds(start.place())) {
            throw lost("no longer has its binary log from " + start.place()
                    + " on; binlog_expire_logs_seconds says how long it is kept");
        }
        Binlog log = new Binlog(settings, server, start);
        if (start.fileSeconds() != 0 && start.fileSeconds() != log.fileSeconds()) {
            log.close();
            throw lost("has reset its binary log since " + start.place() + " was read");
        }
        return log;
    }

    /** The user has logged in by now, so a denial is for want of a privilege. */
    private FreshetException failure(String action, Exception cause) {
        FreshetException failure = settings.failure(action, cause);
        return String.valueOf(cause.getMessage()).contains("Access denied")
                ? new FreshetException(
                        ErrorCode.ACCESS_DENIED,
                        failure.getMessage() + "; run GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO "
                                + settings.username,
                        cause)
                : failure;
    }

    private FreshetException lost(String what) {
        return new FreshetException(ErrorCode.HISTORY_LOST, "MySQL at " + settings.address() + " " + what);
    }

    private Server connect() {
        try {
            return new Server(settings);
        } catch (SQLException e) {
            throw settings.failure("connect to", e);
        }
    }
}
