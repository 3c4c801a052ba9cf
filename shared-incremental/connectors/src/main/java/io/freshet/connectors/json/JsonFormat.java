package io.freshet.connectors.json;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How one source's messages become rows: its FORMAT, its columns, and the options for values and for bad input. */
public final class JsonFormat implements Serializable {
    public static final int MAX_MESSAGE_BYTES = 16 << 20;

    private static final long serialVersionUID = 1L;
    private static final int MAX_COLUMNS = 4096;
    private static final String ON_ERROR = "on_error";
    private static final String TIMESTAMP_MODE = "timestamptz.handling.mode";

    private static final String BYTES_MODE = "bytea.handling.mode";
    private static final String DECIMAL_MODE = "decimal.handling.mode";

    /** The options that {@link #of} reads. */
    public static final Set<String> OPTION_NAMES = Set.of(ON_ERROR, TIMESTAMP_MODE, BYTES_MODE, DECIMAL_MODE);

    private final String subject;
    private final Schema schema;
    private final List<Integer> key;
    private final ChangeFormat changes;
    private final ValueForms forms;
    private final boolean failOnError;
    private final boolean textKeys;
    private final Translator.@Nullable Factory translators;
    private final Map<String, MessagePart> parts;

    private JsonFormat(SourceSpec spec, Translator.@Nullable Factory translators, Map<String, MessagePart> parts) {
        subject = subject(spec);
        schema = spec.schema();
        key = spec.key().stream().map(schema::indexOf).toList();
        changes = ChangeFormat.of(subject, spec.format());
        Options options = new Options(subject, spec.options());
        failOnError = options.choice(ON_ERROR, "skip", "fail").orElse("skip").equals("fail");
        textKeys = declaresTextKeys(options);
        boolean debezium = changes == ChangeFormat.DEBEZIUM;
        boolean base64 = options.choice(BYTES_MODE, "hex", "base64")
                .map("base64"::equals)
                .orElse(debezium);
        boolean unscaled = options.choice(DECIMAL_MODE, "string", "double", "precise")
                .orElse("string")
                .equals("precise");
        boolean json = translators == null;
        forms = new ValueForms(epochUnit(options), json && base64, debezium, json && unscaled, null);
        this.translators = translators;
        this.parts = Map.copyOf(parts);
        checkColumns(subject, schema);
    }

    /** How messages name a source. */
    public static String subject(SourceSpec spec) {
        return "source \"" + spec.name() + "\"";
    }

    /** Checks the format, its options, and then the columns. It ignores the connector's options. */
    public static JsonFormat of(SourceSpec spec) {
        if (spec.encoding() != null && !spec.encoding().equals("JSON")) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "FORMAT " + spec.format() + " ENCODE " + spec.encoding() + " is not supported for " + subject(spec)
                            + "; use ENCODE JSON");
        }
        return of(spec, null, Map.of());
    }

    /**
     * As the other form, for a connector that has dealt with ENCODE and INCLUDE.
     *
     * @param translators absent if the messages are JSON
     * @param parts what fills the included columns, by their names
     */
    public static JsonFormat of(
            SourceSpec spec, Translator.@Nullable Factory translators, Map<String, MessagePart> parts) {
        return new JsonFormat(spec, translators, parts);
    }

    /** Whether KEY ENCODE says that a message's key is text, whatever it looks like. */
    public static boolean declaresTextKeys(Options options) {
        return options.choice(SourceSpec.KEY_ENCODE, "json", "avro", "text", "bytes")
                .orElse("")
                .equals("text");
    }

    /** Whether the text is one whole object, so that no further bytes can belong to it. */
    public static boolean isWholeMessage(byte[] bytes, int start, int end) {
        JsonScanner in = new JsonScanner();
        try {
            boolean object = in.openMessage(bytes, start, end) && in.value(0) == Token.OBJECT;
            in.closeMessage();
            return object;
        } catch (BrokenMessageException e) {
            return false;
        }
    }

    /** A decoder that gives these columns of the schema, in this order. */
    public MessageDecoder decoder(List<Integer> columns) {
        return isKeyed() ? new ChangeDecoder(this, columns) : new JsonDecoder(this, columns);
    }

    /** Whether the columns that it decodes are those of {@link io.freshet.engine.source.KeyedChanges}. */
    public boolean isKeyed() {
        return changes != ChangeFormat.PLAIN;
    }

    String subject() {
        return subject;
    }

    Schema schema() {
        return schema;
    }

    List<Integer> key() {
        return key;
    }

    ChangeFormat changes() {
        return changes;
    }

    ValueForms forms() {
        return forms;
    }

    boolean failsOnError() {
        return failOnError;
    }

    boolean hasTextKeys() {
        return textKeys;
    }

    boolean isBinary() {
        return translators != null;
    }

    boolean hasColumn(String name) {
        return schema.names().stream().anyMatch(name::equalsIgnoreCase);
    }

    @Nullable
    MessagePart part(int column) {
        return parts.get(schema.field(column).name());
    }

    @Nullable
    Translator translator(boolean keys) {
        boolean events = !keys && changes == ChangeFormat.DEBEZIUM;
        return translators == null
                ? null
                : translators.create(events ? DebeziumEvent.type(schema) : Type.struct(schema.fields()), keys);
    }

    private static EpochUnit epochUnit(Options options) {
        String mode = options.choice(
                        TIMESTAMP_MODE, "guess_number_unit", "milli", "micro", "utc_string", "utc_without_suffix")
                .orElse("guess_number_unit");
        return switch (mode) {
            case "guess_number_unit" -> EpochUnit.GUESSED;
            case "milli" -> EpochUnit.MILLISECONDS;
            case "micro" -> EpochUnit.MICROSECONDS;
            default -> EpochUnit.NONE;
        };
    }

    private static void checkColumns(String subject, Schema schema) {
        if (schema.size() == 0) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT, subject + " needs a list of columns to read JSON into");
        }
        if (schema.size() > MAX_COLUMNS) {
            throw new FreshetException(
                    ErrorCode.LIMIT_EXCEEDED, subject + " has " + schema.size() + " columns; the limit is 4,096");
        }
        for (Field column : schema.fields()) {
            if (hasNestedKey(column.type())) {
                throw new FreshetException(
                        ErrorCode.NOT_SUPPORTED,
                        "column \"" + column.name() + "\" of " + subject
                                + " has a map with nested keys, which JSON cannot hold");
            }
        }
    }

    private static boolean hasNestedKey(Type type) {
        return (type.kind() == Kind.MAP
                        && !type.element().fieldTypes().get(0).fields().isEmpty())
                || type.fieldTypes().stream().anyMatch(JsonFormat::hasNestedKey);
    }
}
