package io.freshet.connectors.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Jsonb;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message's key or value: checked, translated to JSON, and taken out of Kafka Connect's envelope if it has one. */
final class Payload {
    private static final List<Field> ENVELOPE =
            List.of(new Field("schema", Type.JSONB), new Field("payload", Type.JSONB));
    private static final int SCHEMA = 0;
    private static final int PAYLOAD = 1;

    byte[] bytes = new byte[0];

    /** NULL for a blank message too. */
    byte token;

    int start;
    int end;

    private final JsonScanner scanner = new JsonScanner();
    private final ObjectScanner envelope = new ObjectScanner(ENVELOPE, List.of(SCHEMA, PAYLOAD));
    private final ValueForms undeclared;
    private final boolean mayBeWrapped;
    private final boolean needsSchema;
    private ValueForms declared;
    private byte[] declaration = new byte[0];
    private boolean isDeclared;

    /**
     * Makes a reader of payloads.
     *
     * @param mayBeWrapped false if the member {@code payload} is the user's own
     * @param needsSchema whether it takes the member {@code schema} too to make an envelope
     */
    Payload(ValueForms forms, boolean mayBeWrapped, boolean needsSchema) {
        undeclared = forms;
        declared = forms;
        this.mayBeWrapped = mayBeWrapped;
        this.needsSchema = needsSchema;
    }

    void open(@Nullable Translator translator, byte[] message, int from, int to) {
        MessageDecoder.checkSize(to - from);
        bytes = translator == null ? message : translator.toJson(message, from, to);
        isDeclared = false;
        token = Token.NULL;
        if (!scanner.openMessage(bytes, translator == null ? from : 0, translator == null ? to : bytes.length)) {
            return;
        }
        start = scanner.at;
        boolean candidate = mayBeWrapped && translator == null && bytes[start] == '{';
        if (candidate) {
            envelope.scan(scanner);
        }
        token = candidate ? Token.OBJECT : scanner.value(0);
        end = scanner.at;
        scanner.closeMessage();
        if (candidate && envelope.has(PAYLOAD) && (envelope.has(SCHEMA) || !needsSchema)) {
            unwrap();
        }
    }

    /** The same instance for as long as the messages declare the same schema. */
    ValueForms forms() {
        return isDeclared ? declared : undeclared;
    }

    private void unwrap() {
        token = envelope.token(PAYLOAD);
        start = envelope.start(PAYLOAD);
        end = envelope.end(PAYLOAD);
        isDeclared = envelope.token(SCHEMA) == Token.OBJECT;
        int from = envelope.start(SCHEMA);
        int to = envelope.end(SCHEMA);
        if (isDeclared && !Arrays.equals(declaration, 0, declaration.length, bytes, from, to)) {
            try {
                declared = undeclared.declaredBy(Jsonb.read(new String(bytes, from, to - from, UTF_8)));
            } catch (FreshetException e) {
                throw new BrokenMessageException("its schema cannot be read: " + e.getMessage());
            }
            declaration = Arrays.copyOfRange(bytes, from, to);
        }
    }
}
