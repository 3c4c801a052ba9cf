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
import java.util.Objects;
import java.util.Set;

/** {@code FORMAT PLAIN ENCODE JSON} as one source's definition sets it up: each message is one new row. */
public final class JsonFormat implements Serializable {
    public static final int MAX_MESSAGE_BYTES = 16 << 20;

    private static final long serialVersionUID = 1L;
    private static final int MAX_COLUMNS = 4096;
    private static final String ON_ERROR = "on_error";
    private static final String TIMESTAMP_MODE = "timestamptz.handling.mode";

    /** The options that {@link #of} reads. */
    public static final Set<String> OPTION_NAMES = Set.of(ON_ERROR, TIMESTAMP_MODE);

    private final String subject;
    private final Schema schema;
    private final EpochUnit epochUnit;
    private final boolean failOnError;

    private JsonFormat(String subject, Schema schema, EpochUnit epochUnit, boolean failOnError) {
        this.subject = subject;
        this.schema = schema;
        this.epochUnit = epochUnit;
        this.failOnError = failOnError;
    }

    /** How messages name a source. */
    public static String subject(SourceSpec spec) {
        return "source \"" + spec.name() + "\"";
    }

    /** Checks the format, its options, and then the columns. It ignores the connector's options. */
    public static JsonFormat of(SourceSpec spec) {
        String subject = subject(spec);
        String format = "FORMAT " + Objects.requireNonNullElse(spec.format(), "PLAIN") + " ENCODE "
                + Objects.requireNonNullElse(spec.encoding(), "JSON");
        if (!format.equals("FORMAT PLAIN ENCODE JSON")) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    format + " is not supported for " + subject + "; use FORMAT PLAIN ENCODE JSON");
        }
        Options options = new Options(subject, spec.options());
        boolean fail = options.choice(ON_ERROR, "skip", "fail").orElse("skip").equals("fail");
        String mode = options.choice(
                        TIMESTAMP_MODE, "guess_number_unit", "milli", "micro", "utc_string", "utc_without_suffix")
                .orElse("guess_number_unit");
        EpochUnit unit =
                switch (mode) {
                    case "guess_number_unit" -> EpochUnit.GUESSED;
                    case "milli" -> EpochUnit.MILLISECONDS;
                    case "micro" -> EpochUnit.MICROSECONDS;
                    default -> EpochUnit.NONE;
                };
        checkColumns(subject, spec.schema());
        return new JsonFormat(subject, spec.schema(), unit, fail);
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
    public JsonDecoder decoder(List<Integer> columns) {
        return new JsonDecoder(subject, schema, columns, epochUnit, failOnError);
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
