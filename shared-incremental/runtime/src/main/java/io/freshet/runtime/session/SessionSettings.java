package io.freshet.runtime.session;

import com.google.common.base.Strings;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Spelling;
import io.freshet.engine.value.Zones;
import io.freshet.runtime.SessionContext;
import io.freshet.sql.statement.Name;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

    private static final Pattern HOURS_EAST = Pattern.compile("([+-]?)(\\d\\d?)");
    private static final Pattern OFFSET_WEST = Pattern.compile("(?i)(?:utc?|gmt)?([+-])(\\d\\d?)(:\\d\\d)?");
    private static final Pattern OTHER_OFFSET = Pattern.compile("(?i)(?:utc?|gmt)?[+-].*");
    private static final int MOST_SETTINGS = 256;
    private static final int LONGEST_SETTING = 4096;

    private volatile long queryBytes = Long.MAX_VALUE;
    private volatile @Nullable ZoneId zone;
    private Cursors cursors = new Cursors();
    private volatile SessionContext context;
    private final Map<String, String> values = new ConcurrentHashMap<>(DEFAULTS);

    public SessionSettings(SessionContext context) {
        this.context = context;
    }

    public SessionContext context() {
        return context;
    }

    /** Limits the rows that any one query may hold, that of a DML statement too. */
    public void limitQueries(long bytes) {
        queryBytes = bytes;
    }

    long queryBytes() {
        return queryBytes;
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
        return Objects.requireNonNullElse(zone, context.timeZone());
    }

    /** As in PostgreSQL, a number counts hours east of Greenwich, while {@code +05:30} and {@code UTC+3} lie west. */
    private static Optional<ZoneId> zoneOf(String name) {
        Matcher east = HOURS_EAST.matcher(name);
        if (east.matches()) {
            return Zones.find((east.group(1).equals("-") ? "-" : "+") + east.group(2));
        }
        Matcher west = OFFSET_WEST.matcher(name);
        if (west.matches()) {
            return Zones.find((west.group(1).equals("-") ? "+" : "-")
                    + Strings.padStart(west.group(2), 2, '0')
                    + Strings.nullToEmpty(west.group(3)));
        }
        return OTHER_OFFSET.matcher(name).matches() ? Optional.empty() : Zones.find(name);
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
        if (name.length() + Strings.nullToEmpty(value).length() > LONGEST_SETTING
                || (values.size() >= MOST_SETTINGS && !values.containsKey(name))) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "a session may have at most %d settings, each of %d characters"
                            .formatted(MOST_SETTINGS, LONGEST_SETTING));
        }
        if (name.equals(TIME_ZONE)) {
            zone = value == null
                    ? null
                    : zoneOf(value).orElseThrow(() -> invalid(name, "a time zone such as 'Europe/Paris'", value));
        }
        if (value == null) {
            values.put(name, DEFAULTS.getOrDefault(name, ""));
            return;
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
