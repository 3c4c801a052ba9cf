package io.freshet.connectors.mysql;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** The options of a MySQL source. */
final class MysqlSettings {
    static final String IGNORE_CASCADES = "ignore.cascades";
    private static final String ROOT_CERT = "ssl.root.cert";
    static final Set<String> NAMES = Set.of(
            "hostname",
            "port",
            "username",
            "password",
            "database.name",
            "server.id",
            "ssl.mode",
            ROOT_CERT,
            IGNORE_CASCADES);
    static final int CONNECT_MILLIS = 10_000;
    static final int SILENCE_MILLIS = 60_000;

    private static final int DEFAULT_PORT = 3306;
    private static final long LAST_SERVER_ID = (1L << 32) - 1;

    final String hostname;
    final int port;
    final String username;
    final String password;
    final String database;
    final String sslMode;
    final Optional<Path> rootCertificates;
    final boolean ignoresCascades;
    private final Optional<Long> serverId;

    MysqlSettings(Options options) {
        hostname = options.require("hostname");
        if (!hostname.matches("[\\w.-]+") && !InetAddresses.isInetAddress(hostname)) {
            throw options.invalid("hostname", "a host's name or address");
        }
        port = options.number("port", 1, 65_535).orElse((long) DEFAULT_PORT).intValue();
        username = options.require("username");
        password = options.get("password").orElse("");
        database = options.require("database.name");
        sslMode = options.choice("ssl.mode", "disabled", "preferred", "required", "verify-ca", "verify-full")
                .orElse("preferred");
        rootCertificates = options.get(ROOT_CERT).map(file -> Path.of(file).toAbsolutePath());
        if (rootCertificates.isPresent() && !sslMode.startsWith("verify")) {
            throw options.invalid("ssl.mode", "'verify-ca' or 'verify-full', as " + ROOT_CERT + " is given");
        }
        ignoresCascades = options.flag(IGNORE_CASCADES).orElse(false);
        serverId = options.number("server.id", 1, LAST_SERVER_ID);
    }

    /** The server ends the session of any other replica with the same id, so by default each connection has its own. */
    long serverId() {
        return serverId.orElseGet(() -> ThreadLocalRandom.current().nextLong(1L << 30, 1L << 31));
    }

    String address() {
        return HostAndPort.fromParts(hostname, port).toString();
    }

    Connection connect() throws SQLException {
        try {
            return connect(
                    switch (sslMode) {
                        case "disabled" -> "disable";
                        case "preferred", "required" -> "trust";
                        default -> sslMode;
                    });
        } catch (SQLException e) {
            if (sslMode.equals("preferred") && String.valueOf(e.getMessage()).contains("ssl not enabled")) {
                return connect("disable");
            }
            throw e;
        }
    }

    private Connection connect(String driverSslMode) throws SQLException {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "user",
                username,
                "password",
                password,
                "sslMode",
                driverSslMode,
                "allowPublicKeyRetrieval",
                "true",
                "allowLocalInfile",
                "false",
                "connectTimeout",
                Integer.toString(CONNECT_MILLIS),
                "socketTimeout",
                Integer.toString(SILENCE_MILLIS)));
        rootCertificates.ifPresent(file -> properties.put("serverSslCert", file.toString()));
        return new org.mariadb.jdbc.Driver().connect("jdbc:mariadb://" + address() + "/", properties);
    }

    /** The error for a call that failed; the action is such as "connect to". */
    FreshetException failure(String action, Exception cause) {
        return new FreshetException(
                ErrorCode.UNAVAILABLE,
                "cannot %s MySQL at %s: %s"
                        .formatted(
                                action,
                                address(),
                                FreshetException.describe(cause).replaceFirst("\\(conn=-?\\d+\\) ", "")),
                cause);
    }
}
