package io.freshet.connectors.postgres;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import io.freshet.connectors.cdc.CdcSource;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.source.SourceSpec;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import org.postgresql.PGProperty;

/** A source's options, and the connections that they describe. No option reaches the driver unchecked. */
final class PostgresSettings {
    static final String SLOT = "slot.name";
    static final String PUBLICATION = "publication.name";
    static final String CREATE_PUBLICATION = "publication.create.enable";
    static final String DROP_SLOT = "slot.drop";
    static final String DROP_PUBLICATION = "publication.drop";
    static final int SILENCE_SECONDS = 120;

    private static final Set<String> NAMES = Set.of(
            "hostname",
            "port",
            "username",
            "password",
            "database.name",
            "schema.name",
            "ssl.mode",
            "ssl.root.cert",
            SLOT,
            PUBLICATION,
            CREATE_PUBLICATION,
            DROP_SLOT,
            DROP_PUBLICATION);
    private static final Map<String, String> SSL_MODES = ImmutableMap.of(
            "disabled",
            "disable",
            "preferred",
            "prefer",
            "required",
            "require",
            "verify-ca",
            "verify-ca",
            "verify-full",
            "verify-full");
    private static final int LONGEST_NAME = 63;
    private static final int DEPLOYMENT_LETTERS = 40;

    /** Fixes the text forms of values. With row security off, a policy is an error and not a silent filter. */
    private static final String SESSION = """
            SET timezone = 'UTC'; SET intervalstyle = postgres; SET bytea_output = hex; SET extra_float_digits = 3;
            SET row_security = off; SET synchronous_commit = local; SET statement_timeout = '110s'""";

    private final Options options;
    private final String address;
    private final String database;
    private final String slot;
    private final String publication;
    private final Properties properties = new Properties();

    PostgresSettings(SourceSpec spec) {
        options = new Options("source \"" + spec.name() + "\"", spec.options());
        options.allowOnly(Sets.union(NAMES, CdcSource.OPTION_NAMES));
        String host = options.require("hostname");
        if (!host.matches("[\\w.-]+|[\\p{XDigit}:.]+")) {
            throw options.invalid("hostname", "a host's name or address");
        }
        address = (host.contains(":") ? "[" + host + "]" : host) + ":"
                + options.number("port", 1, 65_535).orElse(5432L);
        database = options.require("database.name");
        String deployment = spec.deployment().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
        slot = name(
                SLOT,
                "freshet_" + Ascii.truncate(deployment, DEPLOYMENT_LETTERS, "") + "_"
                        + UUID.randomUUID().toString().substring(0, 8));
        publication = name(PUBLICATION, slot);
        List.of(CREATE_PUBLICATION, DROP_SLOT, DROP_PUBLICATION).forEach(options::flag);
        PGProperty.USER.set(properties, options.require("username"));
        PGProperty.PASSWORD.set(properties, options.get("password").orElse(""));
        PGProperty.SSL_MODE.set(
                properties,
                SSL_MODES.get(options.choice("ssl.mode", SSL_MODES.keySet().toArray(String[]::new))
                        .orElse("preferred")));
        options.get("ssl.root.cert").ifPresent(file -> PGProperty.SSL_ROOT_CERT.set(properties, file));
        PGProperty.APPLICATION_NAME.set(properties, "freshet");
        PGProperty.CONNECT_TIMEOUT.set(properties, 10);
        PGProperty.LOGIN_TIMEOUT.set(properties, 15);
        PGProperty.SOCKET_TIMEOUT.set(properties, SILENCE_SECONDS);
        PGProperty.TCP_KEEP_ALIVE.set(properties, true);
        PGProperty.ASSUME_MIN_SERVER_VERSION.set(properties, "10");
    }

    private String name(String option, String otherwise) {
        String name = options.get(option).orElse(otherwise);
        if (!name.matches("[a-z0-9_]+") || name.length() > LONGEST_NAME) {
            throw options.invalid(option, "at most 63 lower-case letters, digits and underscores");
        }
        return name;
    }

    String slot() {
        return slot;
    }

    String publication() {
        return publication;
    }

    String schema() {
        return options.get("schema.name").orElse("public");
    }

    Optional<Boolean> flag(String name) {
        return options.flag(name);
    }

    /** The server, for messages. */
    String server() {
        return "PostgreSQL at " + address;
    }

    Session connect() throws SQLException {
        return open(properties);
    }

    Session connectForReplication() throws SQLException {
        Properties replication = new Properties();
        replication.putAll(properties);
        PGProperty.REPLICATION.set(replication, "database");
        PGProperty.PREFER_QUERY_MODE.set(replication, "simple");
        return open(replication);
    }

    private Session open(Properties all) throws SQLException {
        String url =
                "jdbc:postgresql://" + address + "/" + java.net.URLEncoder.encode(database, StandardCharsets.UTF_8);
        Session session = new Session(Objects.requireNonNull(new org.postgresql.Driver().connect(url, all)));
        try {
            session.execute(SESSION);
        } catch (SQLException e) {
            session.close();
            throw e;
        }
        return session;
    }

    FreshetException failure(String attempt, SQLException cause) {
        String state = Objects.requireNonNullElse(cause.getSQLState(), "");
        return new FreshetException(
                state.startsWith("28") || state.equals("42501") ? ErrorCode.ACCESS_DENIED : ErrorCode.UNAVAILABLE,
                "cannot %s in %s: %s"
                        .formatted(
                                attempt,
                                server(),
                                FreshetException.describe(cause).replaceAll("\\s*\n\\s*", " ")),
                cause);
    }
}
