package io.freshet.connectors.encode;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import io.freshet.connectors.json.ChangeFormat;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.data.Column;
import io.freshet.engine.sink.ChangeBatch;
import io.freshet.engine.sink.Op;
import io.freshet.engine.sink.SinkSpec;
import io.freshet.engine.type.Field;
import io.freshet.engine.value.TextForms;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns changes into the keys and values of messages, as {@code FORMAT PLAIN}, {@code UPSERT} or {@code DEBEZIUM}. */
public final class ChangeEncoder {
    private static final String TYPE = "type";
    private static final String FORCE_APPEND_ONLY = "force_append_only";
    private static final String KEY_ENCODE = "key.encode";
    private static final String SCHEMAS = "schemas.enable";
    private static final String INSTANTS = "timestamptz.handling.mode";
    private static final String JSONB = "jsonb.handling.mode";
    private static final String BYTES = "bytea.handling.mode";
    private static final int NO_ROW = -1;

    /** The options that {@link #of} reads. */
    public static final Set<String> OPTION_NAMES =
            Set.of(TYPE, FORCE_APPEND_ONLY, KEY_ENCODE, SCHEMAS, INSTANTS, JSONB, BYTES);

    private final SinkSpec spec;
    private final ChangeFormat format;
    private final boolean textKey;
    private final List<Integer> key;
    private final ObjectWriter rows;
    private final ObjectWriter keys;
    private final @Nullable SerializedString keySchema;
    private final @Nullable SerializedString valueSchema;
    private final JsonBuffer buffer = new JsonBuffer();

    private ChangeEncoder(SinkSpec spec, ChangeFormat format, JsonStyle style, boolean textKey) {
        this.spec = spec;
        this.format = format;
        this.textKey = textKey;
        key = Objects.requireNonNullElse(spec.key(), List.of());
        List<Field> keyFields = spec.schema().select(key).fields();
        rows = new ObjectWriter(spec.schema().fields(), style);
        keys = new ObjectWriter(keyFields, style);
        String name = "freshet." + spec.name();
        keySchema = style.declared() ? new SerializedString(ConnectSchemas.row(name + ".Key", keyFields)) : null;
        valueSchema = !style.declared()
                ? null
                : new SerializedString(
                        format == ChangeFormat.DEBEZIUM
                                ? ConnectSchemas.envelope(name, spec.schema().fields())
                                : ConnectSchemas.row(
                                        name + ".Value", spec.schema().fields()));
    }

    /** Checks the format, its options and the key. It ignores the connector's options. */
    public static ChangeEncoder of(String subject, SinkSpec spec) {
        Options options = new Options(subject, spec.options());
        ChangeFormat format = format(subject, spec, options);
        if (options.flag(FORCE_APPEND_ONLY).orElse(false) && format != ChangeFormat.PLAIN) {
            throw options.invalid(FORCE_APPEND_ONLY, "false with FORMAT " + format);
        }
        boolean textKey =
                options.choice(KEY_ENCODE, "json", "text").orElse("json").equals("text");
        if (textKey && (spec.key() == null || spec.key().size() != 1)) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    subject + " has KEY ENCODE TEXT, so it needs a primary_key of one column");
        }
        return new ChangeEncoder(spec, format, style(subject, options, format), textKey);
    }

    /** Whether a message replaces the last one with its key. */
    public boolean keyed() {
        return format != ChangeFormat.PLAIN;
    }

    public void encode(long epoch, ChangeBatch changes, Output output) {
        List<Column> columns = changes.columns();
        List<Column> keyColumns = key.stream().map(columns::get).toList();
        for (int next = 0; next < changes.size(); next++) {
            int row = next;
            Op op = changes.op(row);
            if (op == Op.UPDATE_DELETE || (op == Op.DELETE && !keyed())) {
                continue;
            }
            byte[] keyBytes = key(keyColumns, row);
            if (format == ChangeFormat.DEBEZIUM) {
                output.send(keyBytes, message(valueSchema, out -> writeEvent(epoch, op, columns, row, out)));
            } else if (op.adds()) {
                output.send(keyBytes, message(valueSchema, out -> rows.write(columns, row, out)));
            }
            if (op == Op.DELETE) {
                output.send(keyBytes, null);
            }
        }
    }

    private byte @Nullable [] key(List<Column> columns, int row) {
        if (!textKey) {
            return key.isEmpty() && !keyed() ? null : message(keySchema, out -> keys.write(columns, row, out));
        }
        Field field = spec.schema().field(key.get(0));
        String text = TextForms.format(field.type(), columns.get(0), row, ZoneOffset.UTC);
        if (text == null && keyed()) {
            throw new FreshetException(
                    ErrorCode.INVALID_VALUE,
                    "sink \"" + spec.name() + "\" has a row whose key \"" + field.name()
                            + "\" is NULL, which KEY ENCODE TEXT cannot write");
        }
        return text == null ? null : text.getBytes(UTF_8);
    }

    private byte[] message(@Nullable SerializedString schema, JsonBuffer.Content payload) {
        return buffer.capture(
                schema == null
                        ? payload
                        : out -> {
                            out.writeStartObject();
                            out.writeFieldName("schema");
                            out.writeRawValue(schema);
                            out.writeFieldName("payload");
                            payload.writeTo(out);
                            out.writeEndObject();
                        });
    }

    private void writeEvent(long epoch, Op op, List<Column> columns, int row, JsonGenerator out) throws IOException {
        out.writeStartObject();
        writeImage("before", columns, op == Op.INSERT ? NO_ROW : op == Op.DELETE ? row : row - 1, out);
        writeImage("after", columns, op.adds() ? row : NO_ROW, out);
        out.writeObjectFieldStart("source");
        out.writeStringField("connector", "freshet");
        out.writeStringField("table", spec.name());
        out.writeNumberField("epoch", epoch);
        out.writeEndObject();
        out.writeStringField("op", op == Op.INSERT ? "c" : op == Op.DELETE ? "d" : "u");
        out.writeNumberField("ts_ms", System.currentTimeMillis());
        out.writeEndObject();
    }

    private void writeImage(String name, List<Column> columns, int row, JsonGenerator out) throws IOException {
        out.writeFieldName(name);
        if (row == NO_ROW) {
            out.writeNull();
        } else {
            rows.write(columns, row, out);
        }
    }

    private static ChangeFormat format(String subject, SinkSpec spec, Options options) {
        Optional<String> typed = options.choice(TYPE, "append-only", "upsert", "debezium")
                .map(type -> type.equals("append-only") ? "PLAIN" : type.toUpperCase(Locale.ROOT));
        ChangeFormat format = ChangeFormat.of(subject, spec.format() == null ? typed.orElse(null) : spec.format());
        if (typed.isPresent() && !typed.get().equals(format.name())) {
            throw options.invalid(TYPE, "left out with FORMAT " + format);
        }
        if (spec.encoding() != null && !spec.encoding().equals("JSON")) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "ENCODE " + spec.encoding() + " is not supported for " + subject + "; use ENCODE JSON");
        }
        return format;
    }

    private static JsonStyle style(String subject, Options options, ChangeFormat format) {
        boolean debezium = format == ChangeFormat.DEBEZIUM;
        if (options.flag(SCHEMAS).orElse(debezium)) {
            for (String mode : List.of(INSTANTS, JSONB, BYTES)) {
                if (options.get(mode).isPresent()) {
                    throw new FreshetException(
                            ErrorCode.INVALID_OPTION,
                            "option \"" + mode + "\" of " + subject + " needs " + SCHEMAS + " = 'false'");
                }
            }
            return JsonStyle.DECLARED;
        }
        String instants = options.choice(INSTANTS, "utc_string", "utc_without_suffix", "milli", "micro")
                .orElse("utc_string");
        return new JsonStyle(
                JsonStyle.Instants.valueOf(instants.toUpperCase(Locale.ROOT)),
                options.choice(JSONB, "string", "dynamic").orElse("string").equals("string"),
                options.choice(BYTES, "base64", "hex").orElse("base64").equals("hex"),
                false);
    }

    /** Takes messages in order. One with no value is a tombstone. */
    @FunctionalInterface
    public interface Output {
        void send(byte @Nullable [] key, byte @Nullable [] value);
    }
}
