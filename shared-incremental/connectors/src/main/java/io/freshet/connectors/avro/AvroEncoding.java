package io.freshet.connectors.avro;

import com.google.common.collect.Sets;
import io.freshet.connectors.json.ChangeFormat;
import io.freshet.connectors.json.Translator;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.Options;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** {@code ENCODE AVRO} as one source's definition sets it up. */
public final class AvroEncoding implements Translator.Factory {
    /** The schema that the columns were made for. It is fixed at CREATE, so that reading a message again gives the same row. */
    static final String READER_ID = "schema.id";

    private static final long serialVersionUID = 1L;
    private static final String STRATEGY = "schema.registry.name.strategy";
    private static final String MESSAGE = "message";
    private static final String BY_TOPIC = "topic_name_strategy";
    private static final String BY_RECORD = "record_name_strategy";

    /** The options that the constructor reads. */
    public static final Set<String> OPTION_NAMES =
            Set.copyOf(Sets.union(SchemaRegistry.OPTION_NAMES, Set.of(STRATEGY, MESSAGE, READER_ID)));

    private final ChangeFormat format;
    private final SchemaRegistry registry;
    private final String valueSubject;
    private final @Nullable String keySubject;
    private final @Nullable Integer readerId;

    /** Checks the options, and contacts nothing. */
    public AvroEncoding(String subject, Options options, String topic, ChangeFormat format) {
        this.format = format;
        registry = new SchemaRegistry(subject, options);
        String strategy = options.choice(STRATEGY, BY_TOPIC, BY_RECORD, "topic_record_name_strategy")
                .orElse(BY_TOPIC);
        valueSubject = switch (strategy) {
            case BY_TOPIC -> topic + "-value";
            case BY_RECORD -> options.require(MESSAGE);
            default -> topic + "-" + options.require(MESSAGE);
        };
        keySubject = strategy.equals(BY_TOPIC) ? topic + "-key" : null;
        readerId = options.number(READER_ID, 0, Integer.MAX_VALUE)
                .map(Long::intValue)
                .orElse(null);
    }

    @Override
    public Translator create(Type target, boolean keys) {
        return new AvroTranslator(registry, keys ? null : readerId, format == ChangeFormat.DEBEZIUM, target);
    }

    /** Asks the registry for the reader's schema, and takes from it the columns and the key that the spec leaves open. */
    public SourceSpec complete(SourceSpec spec, boolean infer) {
        Optional<SchemaRegistry.Registered> found = readerId == null
                ? registry.latest(valueSubject)
                : registry.byId(readerId).map(schema -> new SchemaRegistry.Registered(readerId, schema));
        if (found.isEmpty()) {
            if (infer || readerId != null) {
                throw registry.failure(
                        ErrorCode.NOT_FOUND,
                        "it has no "
                                + (readerId == null
                                        ? "subject \"" + valueSubject + "\" to take the columns from"
                                        : "schema " + readerId),
                        null);
            }
            return spec;
        }
        Map<String, String> options = new HashMap<>(spec.options());
        options.put(READER_ID, String.valueOf(found.get().id()));
        SourceSpec pinned = spec.withOptions(options);
        if (!infer) {
            return pinned;
        }
        List<Field> inferred = new AvroTypes(format == ChangeFormat.DEBEZIUM)
                .fields(row(found.get().schema()));
        SourceSpec typed = pinned.withSchema(
                new io.freshet.engine.type.Schema(merge(inferred, spec.schema().fields())));
        return format != ChangeFormat.PLAIN && spec.key().isEmpty()
                ? typed.withKey(keyFields(typed.schema().names()))
                : typed;
    }

    private Schema row(Schema value) {
        Schema row = AvroTypes.withoutNull(value);
        if (format == ChangeFormat.DEBEZIUM && row.getType() == Schema.Type.RECORD) {
            Schema.Field after = row.getField("after");
            if (after == null) {
                throw registry.failure(
                        ErrorCode.INVALID_STATEMENT,
                        "the schema of \"" + valueSubject + "\" is not that of a Debezium event",
                        null);
            }
            row = AvroTypes.withoutNull(after.schema());
        }
        if (row.getType() != Schema.Type.RECORD) {
            throw registry.failure(
                    ErrorCode.NOT_SUPPORTED,
                    "the schema of \"" + valueSubject + "\" is not a record, so it has no columns",
                    null);
        }
        return row;
    }

    private List<String> keyFields(List<String> columns) {
        return Optional.ofNullable(keySubject)
                .flatMap(registry::latest)
                .map(key -> AvroTypes.withoutNull(key.schema()))
                .filter(key -> key.getType() == Schema.Type.RECORD)
                .map(key -> key.getFields().stream()
                        .map(field -> columns.stream()
                                .filter(field.name()::equalsIgnoreCase)
                                .findFirst()
                                .orElse(field.name()))
                        .toList())
                .orElse(List.of());
    }

    /** A declared column takes the place of the inferred one that it would read. */
    private static List<Field> merge(List<Field> inferred, List<Field> declared) {
        List<Field> rest = new ArrayList<>(declared);
        List<Field> columns = new ArrayList<>();
        for (Field field : inferred) {
            Optional<Field> own = rest.stream()
                    .filter(column -> column.name().equalsIgnoreCase(field.name()))
                    .findFirst();
            own.ifPresent(rest::remove);
            columns.add(own.orElse(field));
        }
        columns.addAll(rest);
        return columns;
    }
}
