package io.freshet.connectors.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import java.net.URLDecoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a database is and how to log in. A URL's parameters pass through an allow-list, since drivers have some that load
 * a class or send a local file.
 */
final class Database {
    private static final String URL = "jdbc.url";
    private static final String USER = "user";
    private static final String PASSWORD = "password";
    private static final String TIMEOUT = "jdbc.query.timeout";
    private static final int CONNECT_SECONDS = 10;
    private static final Pattern URL_PARTS =
            Pattern.compile("jdbc:(postgresql|crate|mysql|mariadb)://([\\w.:,\\[\\]-]+)(?:/([\\w$%.-]*))?(?:\\?(.*))?");
    private static final Set<String> POSTGRES_PARAMETERS = Set.of(
            USER,
            PASSWORD,
            "ssl",
            "sslmode",
            "sslrootcert",
            "sslcert",
            "sslkey",
            "sslpassword",
            "currentSchema",
            "targetServerType",
            "ApplicationName");
    private static final Set<String> MYSQL_PARAMETERS =
            Set.of(USER, PASSWORD, "useSSL", "sslMode", "serverSslCert", "allowPublicKeyRetrieval");

    static final Set<String> OPTION_NAMES = Set.of(URL, USER, PASSWORD, TIMEOUT);

    private final String subject;
    private final Dialect named;
    private final String place;
    private final Map<String, String> parameters;
    private final int timeoutSeconds;

    private Database(String subject, Dialect named, String place, Map<String, String> parameters, int timeoutSeconds) {
        this.subject = subject;
        this.named = named;
        this.place = place;
        this.parameters = parameters;
        this.timeoutSeconds = timeoutSeconds;
    }

    /** The URL may hold a password, so no error repeats it. */
    static Database of(String subject, Options options) {
        Matcher url = URL_PARTS.matcher(options.require(URL));
        if (!url.matches()) {
            throw invalidUrl(
                    subject,
                    "must be like jdbc:postgresql://host:5432/database, or begin with jdbc:mysql, jdbc:mariadb or jdbc:crate");
        }
        Dialect dialect =
                switch (url.group(1)) {
                    case "postgresql" -> Dialect.POSTGRES;
                    case "crate" -> Dialect.CRATE;
                    default -> Dialect.MYSQL;
                };
        Map<String, String> parameters = parameters(
                subject,
                Strings.nullToEmpty(url.group(4)),
                dialect == Dialect.MYSQL ? MYSQL_PARAMETERS : POSTGRES_PARAMETERS);
        List.of(USER, PASSWORD).forEach(name -> options.get(name).ifPresent(value -> parameters.put(name, value)));
        int timeout = options.number(TIMEOUT, 1, 86_400).orElse(60L).intValue();
        return new Database(
                subject, dialect, url.group(2) + "/" + Strings.nullToEmpty(url.group(3)), parameters, timeout);
    }

    Connection connect() throws SQLException {
        Properties properties = new Properties();
        properties.putAll(parameters);
        int unit = named == Dialect.MYSQL ? 1000 : 1;
        properties.setProperty("connectTimeout", String.valueOf(unit * Math.min(CONNECT_SECONDS, timeoutSeconds)));
        properties.setProperty("socketTimeout", String.valueOf(unit * timeoutSeconds));
        if (named == Dialect.MYSQL) {
            return connectToMysql(properties);
        }
        properties.putIfAbsent("ApplicationName", "freshet");
        return requireNonNull(new org.postgresql.Driver().connect("jdbc:postgresql://" + place, properties));
    }

    /** CrateDB speaks PostgreSQL's protocol, and may be reached by its URL. */
    Dialect dialect(Connection connection) throws SQLException {
        return named == Dialect.POSTGRES
                        && Queries.column(connection, "SELECT version()").get(0).startsWith("CrateDB")
                ? Dialect.CRATE
                : named;
    }

    int timeoutSeconds() {
        return timeoutSeconds;
    }

    FreshetException failure(SQLException cause) {
        String state = Strings.nullToEmpty(cause.getSQLState());
        ErrorCode code = state.startsWith("28") || state.equals("42501")
                ? ErrorCode.ACCESS_DENIED
                : state.startsWith("22") || state.startsWith("23") ? ErrorCode.INVALID_VALUE : ErrorCode.UNAVAILABLE;
        return failure(code, FreshetException.describe(cause).replaceAll("\\s*\\n\\s*", " "), cause);
    }

    FreshetException failure(ErrorCode code, String reason, @Nullable Throwable cause) {
        return new FreshetException(code, subject + " cannot write to the database at " + place + ": " + reason, cause);
    }

    /** Unless the URL says otherwise, it prefers TLS, as MySQL's own clients do. */
    private Connection connectToMysql(Properties properties) throws SQLException {
        properties.setProperty("allowLocalInfile", "false");
        String url = "jdbc:mariadb://" + place;
        org.mariadb.jdbc.Driver driver = new org.mariadb.jdbc.Driver();
        if (!properties.containsKey("useSSL")
                && properties.getProperty("sslMode", "preferred").equalsIgnoreCase("preferred")) {
            try {
                properties.setProperty("sslMode", "trust");
                return requireNonNull(driver.connect(url, (Properties) properties.clone()));
            } catch (SQLException e) {
                if (!Strings.nullToEmpty(e.getMessage()).contains("ssl not enabled in the server")) {
                    throw e;
                }
                properties.setProperty("sslMode", "disable");
            }
        }
        return requireNonNull(driver.connect(url, properties));
    }

    private static Map<String, String> parameters(String subject, String query, Set<String> allowed) {
        Map<String, String> parameters = new HashMap<>();
        for (String pair : Splitter.on('&').omitEmptyStrings().split(query)) {
            int equals = pair.indexOf('=');
            if (equals < 0) {
                throw invalidUrl(subject, "has a parameter with no value");
            }
            String name = pair.substring(0, equals);
            if (!allowed.contains(name)) {
                throw invalidUrl(
                        subject,
                        "cannot have the parameter \"" + name + "\"; it takes "
                                + String.join(", ", new TreeSet<>(allowed)));
            }
            try {
                parameters.put(name, URLDecoder.decode(pair.substring(equals + 1), UTF_8));
            } catch (IllegalArgumentException e) {
                throw invalidUrl(subject, "has a stray % in the parameter \"" + name + "\"; write it as %25");
            }
        }
        return parameters;
    }

    private static FreshetException invalidUrl(String subject, String fault) {
        return new FreshetException(ErrorCode.INVALID_OPTION, "option \"" + URL + "\" of " + subject + " " + fault);
    }
}
