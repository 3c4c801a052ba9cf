package io.freshet.runtime.session;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.value.Zones;
import io.freshet.runtime.SessionContext;
import io.freshet.sql.statement.Name;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What SET and DECLARE change, for one session. */
public final class SessionSettings {
    private static final String TIME_ZONE = "timezone";
    private static final String BACKGROUND_DDL = "background_ddl";
    private static final String CONNECTION = "iceberg_engine_connection";
    private static final String PARALLELISM = "streaming_parallelism";
    private static final Map<String, String> DEFAULTS =
            Map.of(TIME_ZONE, "", BACKGROUND_DDL, "false", CONNECTION, "", PARALLELISM, "default");
    private static final Map<String, Boolean> FLAGS = Map.of("true", true, "on", true, "false", false, "off", false);

    private Cursors cursors = new Cursors();
    private volatile SessionContext context;
    private final Map<String, String> values = new ConcurrentHashMap<>(DEFAULTS);

    public SessionSettings(SessionContext context) {
        this.context = context;
    }

    public SessionContext context() {
        return context;
    }

    public void useCursors(Cursors shared) {
        cursors = shared;
    }

    public Cursors cursors() {
        return cursors;
    }

    /** Changes where unqualified names are. */
    public void useSchema(String schema) {
        SessionContext old = context;
        context = new SessionContext(
                old.dialect(),
                old.catalog(),
                schema,
                old.timeZone(),
                old.catalogNames(),
                old.access(),
                old.functions());
    }

    public ZoneId timeZone() {
        String name = requireNonNull(values.get(TIME_ZONE));
        return name.isEmpty() ? context.timeZone() : Zones.find(name).orElseThrow();
    }

    boolean backgroundDdl() {
        return Boolean.TRUE.equals(FLAGS.get(get(BACKGROUND_DDL).toLowerCase(Locale.ROOT)));
    }

    /** The connection whose catalog takes new tables of the Iceberg engine. */
    Optional<Name> engineConnection() {
        return Optional.of(get(CONNECTION)).filter(name -> !name.isEmpty()).map(SessionSettings::nameOf);
    }

    /** The name that an option's value spells, with or without a schema. */
    static Name nameOf(String text) {
        int dot = text.indexOf('.');
        return dot < 0 ? new Name(null, text) : new Name(text.substring(0, dot), text.substring(dot + 1));
    }

    String get(String name) {
        String value = values.get(name);
        if (value == null) {
            throw unknown(name);
        }
        return name.equals(TIME_ZONE) && value.isEmpty() ? context.timeZone().getId() : value;
    }

    /** Changes a setting; with no value, back to its default. */
    void set(String name, @Nullable String value, Names names) {
        if (!DEFAULTS.containsKey(name) && !name.startsWith("rw_")) {
            throw unknown(name);
        }
        if (value == null) {
            values.put(name, DEFAULTS.getOrDefault(name, ""));
            return;
        }
        if (name.equals(TIME_ZONE) && Zones.find(value).isEmpty()) {
            throw invalid(name, "a time zone such as 'Europe/Paris'", value);
        }
        if (name.equals(BACKGROUND_DDL) && !FLAGS.containsKey(value.toLowerCase(Locale.ROOT))) {
            throw invalid(name, "true or false", value);
        }
        if (name.equals(CONNECTION) && !value.isEmpty()) {
            names.connection(nameOf(value));
        }
        values.put(name, value);
    }

    private static FreshetException unknown(String name) {
        return new FreshetException(
                ErrorCode.INVALID_OPTION, "unknown setting \"" + name + "\"" + Spelling.hint(name, DEFAULTS.keySet()));
    }

    private static FreshetException invalid(String name, String expected, String value) {
        return new FreshetException(
                ErrorCode.INVALID_OPTION, "setting \"" + name + "\" must be " + expected + ", not '" + value + "'");
    }
}
