package io.freshet.connectors.jdbc;

import com.google.common.collect.ImmutableSet;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.sink.Sink;
import io.freshet.engine.sink.SinkConnector;
import io.freshet.engine.sink.SinkSpec;

/** {@code connector = 'jdbc'}: a table in a database. */
public final class JdbcSinkConnector implements SinkConnector {
    private static final String TYPE = "type";
    private static final String FORCE_APPEND_ONLY = "force_append_only";
    private static final String TABLE = "table.name";
    private static final String SCHEMA = "schema.name";

    @Override
    public String name() {
        return "jdbc";
    }

    @Override
    public Sink open(SinkSpec spec) {
        String subject = "sink \"" + spec.name() + "\"";
        Options options = new Options(subject, spec.options());
        options.allowOnly(ImmutableSet.<String>builder()
                .add(TYPE, FORCE_APPEND_ONLY, TABLE, SCHEMA)
                .addAll(Database.OPTION_NAMES)
                .addAll(SinkSpec.COMMON_OPTIONS)
                .build());
        if (spec.format() != null) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    subject + " writes a table, so it takes no FORMAT; use the option \"type\"");
        }
        Database database = Database.of(subject, options);
        String table = options.require(TABLE);
        int dot = options.get(SCHEMA).isPresent() ? -1 : table.indexOf('.');
        String schema = dot < 0 ? options.get(SCHEMA).orElse(null) : table.substring(0, dot);
        return new JdbcSink(spec, database, mode(subject, spec, options), schema, table.substring(dot + 1));
    }

    private static JdbcSink.Mode mode(String subject, SinkSpec spec, Options options) {
        boolean forced = options.flag(FORCE_APPEND_ONLY).orElse(false);
        String natural = forced || (spec.appendOnly() && spec.key() == null) ? "append-only" : "upsert";
        if (options.choice(TYPE, "upsert", "append-only").orElse(natural).equals("append-only")) {
            return forced || spec.appendOnly() ? JdbcSink.Mode.APPEND : JdbcSink.Mode.HISTORY;
        }
        if (forced) {
            throw options.invalid(FORCE_APPEND_ONLY, "false with type = 'upsert'");
        }
        if (spec.key() == null || spec.key().isEmpty()) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION, subject + " has type = 'upsert', so it needs the option \"primary_key\"");
        }
        return JdbcSink.Mode.UPSERT;
    }
}
