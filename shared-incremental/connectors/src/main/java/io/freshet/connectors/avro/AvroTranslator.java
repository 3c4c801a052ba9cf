package io.freshet.connectors.avro;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import io.freshet.connectors.encode.JsonBuffer;
import io.freshet.connectors.json.BrokenMessageException;
import io.freshet.connectors.json.Translator;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Type;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads Confluent's wire format: a zero byte, the schema's id in four bytes, and the value. Each schema is fetched once. */
final class AvroTranslator implements Translator {
    private static final int HEADER_BYTES = 5;
    private static final int MOST_SCHEMAS = 1000;

    private final SchemaRegistry registry;
    private final @Nullable Integer readerId;
    private final boolean debezium;
    private final Type target;
    private final JsonBuffer buffer = new JsonBuffer();
    private final Map<Integer, AvroValues.Copier> copiers = new HashMap<>();

    /** Why an id is of no use. It is kept briefly, so that a run of such messages does not flood the registry. */
    private final Cache<Integer, String> refusals = CacheBuilder.newBuilder()
            .maximumSize(MOST_SCHEMAS)
            .expireAfterWrite(Duration.ofSeconds(1))
            .build();

    AvroTranslator(SchemaRegistry registry, @Nullable Integer readerId, boolean debezium, Type target) {
        this.debezium = debezium;
        this.registry = registry;
        this.readerId = readerId;
        this.target = target;
    }

    @Override
    public boolean recognizes(byte[] bytes, int start, int end) {
        return end - start >= HEADER_BYTES && bytes[start] == 0;
    }

    @Override
    public byte[] toJson(byte[] bytes, int start, int end) {
        if (start == end) {
            return new byte[0];
        }
        if (!recognizes(bytes, start, end)) {
            throw AvroInput.broken("the message does not begin with a zero byte and a schema's id");
        }
        AvroValues.Copier copier =
                copier(Ints.fromBytes(bytes[start + 1], bytes[start + 2], bytes[start + 3], bytes[start + 4]));
        AvroInput in = new AvroInput(bytes, start + HEADER_BYTES, end);
        byte[] json = buffer.capture(out -> copier.copy(in, out, 0));
        in.finish();
        return json;
    }

    private AvroValues.Copier copier(int id) {
        AvroValues.Copier copier = copiers.get(id);
        if (copier != null) {
            return copier;
        }
        String refusal = refusals.getIfPresent(id);
        if (refusal != null) {
            throw new BrokenMessageException(refusal);
        }
        // This comes first, so that a registry which has lost its schemas stops the source, and no message is skipped.
        Schema reader = readerId == null
                ? null
                : registry.byId(readerId)
                        .orElseThrow(() -> registry.failure(
                                ErrorCode.NOT_FOUND,
                                "it no longer has schema " + readerId + ", which is the option \""
                                        + AvroEncoding.READER_ID + "\"",
                                null));
        // Debezium gives every nullable column a default, which must not hide that the column is gone.
        copier = new AvroValues(buffer, !(debezium && isLater(id)), field -> refuseDropped(id, field))
                .compile(writer(id), reader, target);
        if (copiers.size() >= MOST_SCHEMAS) {
            copiers.clear();
        }
        copiers.put(id, copier);
        return copier;
    }

    /** Ids grow, so a later schema has dropped the field, while an earlier one only predates it. */
    private boolean isLater(int id) {
        return readerId != null && id > readerId;
    }

    private void refuseDropped(int id, String field) {
        if (isLater(id)) {
            throw registry.incompatible(
                    "schema %d has dropped the field \"%s\"; drop the column, or set %s = '%d' to read it as NULL"
                            .formatted(id, field, AvroEncoding.READER_ID, id));
        }
    }

    private Schema writer(int id) {
        String refusal = "the schema registry has no schema " + id;
        try {
            Optional<Schema> found = id < 0 ? Optional.empty() : registry.byId(id);
            if (found.isPresent()) {
                return found.get();
            }
        } catch (FreshetException e) {
            if (e.code() != ErrorCode.NOT_SUPPORTED) {
                throw e;
            }
            refusal = "schema " + id + " is not a valid Avro schema";
        }
        refusals.put(id, refusal);
        throw new BrokenMessageException(refusal);
    }
}
