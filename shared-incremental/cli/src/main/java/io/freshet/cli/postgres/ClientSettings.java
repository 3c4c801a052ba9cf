package io.freshet.cli.postgres;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.freshet.engine.Options;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.runtime.ClientSession;
import io.freshet.runtime.Quantities;
import io.freshet.runtime.Result;
import io.freshet.runtime.SessionContext;
import io.freshet.sql.parser.Tokens;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The settings of PostgreSQL that its clients read and set. Any other is the session's. */
final class ClientSettings {
    private static final String TIME_ZONE = "timezone";
    private static final String SEARCH_PATH = "search_path";
    private static final String TIMEOUT = "statement_timeout";
    private static final Pattern OPTION = Pattern.compile("(?:-c\\s*|--)([\\w.]+)=((?:\\\\.|\\S)*)");

    /** Those that have one value, each with a pattern for the spellings that a SET may give it. */
    private static final ImmutableMap<String, Fixed> FIXED = ImmutableMap.<String, Fixed>builder()
            .put("server_version", new Fixed("13.0"))
            .put("server_version_num", new Fixed("130000"))
            .put("server_encoding", new Fixed("UTF8"))
            .put("client_encoding", new Fixed("UTF8", "'?(utf-?8|unicode|sql_ascii)'?"))
            .put("datestyle", new Fixed("ISO, MDY", "iso(, ?(mdy|ymd))?"))
            .put("intervalstyle", new Fixed("postgres"))
            .put("bytea_output", new Fixed("hex"))
            .put("integer_datetimes", new Fixed("on"))
            .put("standard_conforming_strings", new Fixed("on", "on|true"))
            .put("transaction_isolation", new Fixed("read committed"))
            .put("default_transaction_isolation", new Fixed("read committed"))
            .put("transaction_read_only", new Fixed("off"))
            .put("max_index_keys", new Fixed("32"))
            .put("max_identifier_length", new Fixed("63"))
            .buildOrThrow();

    private static final ImmutableMap<String, String> DEFAULTS = ImmutableMap.of(
            TIME_ZONE,
            "UTC",
            SEARCH_PATH,
            "\"$user\", public",
            TIMEOUT,
            "0",
            "application_name",
            "",
            "extra_float_digits",
            "1",
            "client_min_messages",
            "notice",
            "lock_timeout",
            "0",
            "idle_in_transaction_session_timeout",
            "0");

    /** Those that a client is told of unasked, as it spells them. */
    private static final ImmutableList<String> REPORTED = ImmutableList.of(
            "server_version",
            "server_encoding",
            "client_encoding",
            "DateStyle",
            "IntervalStyle",
            "integer_datetimes",
            "standard_conforming_strings",
            "TimeZone",
            "application_name");

    private final ClientSession session;
    private final String user;
    private final String database;
    private final Map<String, String> values = new TreeMap<>(DEFAULTS);
    private final Map<String, String> initial = new HashMap<>(DEFAULTS);
    private final Map<String, String> reported = new HashMap<>();
    private boolean changed = true;
    private ZoneId zone;
    private long timeoutMillis;

    private record Fixed(String value, String spellings) {
        Fixed(String value) {
            this(value, Pattern.quote(value));
        }
    }

    ClientSettings(ClientSession session, String user, String database) {
        this.session = session;
        this.user = user;
        this.database = database;
        zone = session.timeZone();
        FIXED.forEach((name, fixed) -> values.put(name, fixed.value()));
    }

    String user() {
        return user;
    }

    String database() {
        return database;
    }

    String schema() {
        return session.schema();
    }

    ZoneId timeZone() {
        return zone;
    }

    /** 0 for none. */
    long timeoutMillis() {
        return timeoutMillis;
    }

    Map<String, String> all() {
        return values;
    }

    /** Takes the settings of a startup message, which are also what RESET goes back to. */
    void start(Map<String, String> startup) {
        Map<String, String> given = new LinkedHashMap<>(startup);
        OPTION.matcher(startup.getOrDefault("options", ""))
                .results()
                .forEach(option -> given.put(option.group(1), option.group(2).replaceAll("\\\\(.)", "$1")));
        given.keySet().removeAll(Set.of("user", "database", "options"));
        given.forEach((name, value) -> set(Ascii.toLowerCase(name), value));
        DEFAULTS.keySet().forEach(name -> initial.put(name, requireNonNull(values.get(name))));
    }

    /** Hands over the settings that the client must be told of. */
    void report(BiConsumer<String, String> receiver) {
        if (changed) {
            changed = false;
            for (String name : REPORTED) {
                String value = requireNonNull(values.get(Ascii.toLowerCase(name)));
                if (!value.equals(reported.put(name, value))) {
                    receiver.accept(name, value);
                }
            }
        }
    }

    /** The answer to a statement if it is a SHOW of one of these. */
    Optional<Result> show(Tokens tokens) {
        String name = tokens.at(1, "transaction", "isolation", "level")
                ? "transaction_isolation"
                : tokens.size() == 2 ? Ascii.toLowerCase(tokens.value(1)) : "";
        return Optional.ofNullable(tokens.at(0, "show") ? values.get(name) : null)
                .map(value -> new Result(
                        "SHOW",
                        Schema.of(new Field(name, Type.VARCHAR)),
                        List.of(JavaValues.inserts(List.of(Type.VARCHAR), List.of(List.of(value)))),
                        List.of()));
    }

    /** Carries out a statement if it is a RESET, or a SET of one of these, and gives its tag. */
    Optional<String> change(Tokens tokens) {
        if (tokens.at(0, "reset") && tokens.size() == 2) {
            if (tokens.at(1, "all")) {
                resetAll();
            } else {
                set(Ascii.toLowerCase(tokens.value(1)), null);
            }
            return Optional.of("RESET");
        }
        int at = tokens.at(1, "session") ? 2 : 1;
        boolean zoned = tokens.at(at, "time", "zone");
        String name = zoned ? TIME_ZONE : Ascii.toLowerCase(tokens.value(at));
        boolean assigns = zoned || tokens.at(at + 1, "to") || tokens.at(at + 1, "=");
        if (!tokens.at(0, "set") || !values.containsKey(name) || !assigns || at + 2 >= tokens.size()) {
            return Optional.empty();
        }
        String value = IntStream.range(at + 2, tokens.size())
                .mapToObj(index -> tokens.at(index, ",") ? ", " : tokens.value(index))
                .collect(Collectors.joining());
        set(name, tokens.at(at + 2, "default") || (zoned && tokens.at(at + 2, "local")) ? null : value);
        return Optional.of("SET");
    }

    void resetAll() {
        initial.forEach(this::set);
    }

    private void set(String name, @Nullable String given) {
        Fixed fixed = FIXED.get(name);
        if (fixed != null) {
            if (given != null && !given.matches("(?i)" + fixed.spellings())) {
                throw new Refusal("22023", "setting \"%s\" can only be '%s'".formatted(name, fixed.value()));
            }
            return;
        }
        String value = given != null ? given : initial.get(name);
        if (value == null || !DEFAULTS.containsKey(name)) {
            setInSession(name, value);
            return;
        }
        switch (name) {
            case TIME_ZONE -> {
                setInSession(name, value);
                zone = session.timeZone();
            }
            case SEARCH_PATH -> session.useSchema(firstSchema(value));
            case TIMEOUT ->
                timeoutMillis = value.matches("\\d{1,15}")
                        ? Long.parseLong(value)
                        : Quantities.millis(new Options("SET", Map.of(name, value)), name)
                                .orElseThrow();
            default -> {}
        }
        values.put(name, value);
        changed = true;
    }

    private void setInSession(String name, @Nullable String value) {
        String quoted = '"' + name.replace("\"", "\"\"") + '"';
        session.execute("SET " + quoted + " TO " + (value == null ? "DEFAULT" : Tokens.quote(value)), List.of(), null);
    }

    private static String firstSchema(String path) {
        return Splitter.on(',')
                .trimResults(CharMatcher.anyOf(" \""))
                .omitEmptyStrings()
                .splitToStream(path)
                .filter(schema -> !schema.equals("$user") && !schema.equals("pg_catalog"))
                .findFirst()
                .orElse(SessionContext.SHELL.schema());
    }
}
