package io.freshet.connectors.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One of Debezium's change events. */
final class DebeziumEvent {
    private static final int OP = 0;
    private static final int BEFORE = 1;
    private static final int AFTER = 2;
    private static final String UNAVAILABLE = "__debezium_unavailable_value";

    /** What stands for a TOAST value that an update left alone: as text, as bytes, and in arrays of text and of integers. */
    private static final byte[][] PLACEHOLDERS = Stream.of(
                    '"' + UNAVAILABLE + '"',
                    '"' + Base64.getEncoder().encodeToString(UNAVAILABLE.getBytes(UTF_8)) + '"',
                    "\"\\\\x" + HexFormat.of().formatHex(UNAVAILABLE.getBytes(UTF_8)) + '"',
                    "[\"" + UNAVAILABLE + "\"]",
                    Arrays.toString(UNAVAILABLE.getBytes(UTF_8)).replace(" ", ""))
            .map(text -> text.getBytes(UTF_8))
            .toArray(byte[][]::new);

    private final JsonScanner scanner = new JsonScanner();
    private final ObjectScanner members;
    private final RowImage before;
    private final RowImage after;

    DebeziumEvent(Schema table) {
        members = new ObjectScanner(type(table).fields(), List.of(OP, BEFORE, AFTER));
        before = new RowImage(table, "before");
        after = new RowImage(table, "after");
    }

    static Type type(Schema table) {
        Type row = Type.struct(table.fields());
        return Type.struct(List.of(new Field("op", Type.VARCHAR), new Field("before", row), new Field("after", row)));
    }

    static boolean isUnavailable(RowImage image, int column) {
        for (byte[] placeholder : PLACEHOLDERS) {
            if (image.is(column, placeholder, 0, placeholder.length)) {
                return true;
            }
        }
        return false;
    }

    /** Gives the letter of the event's operation. */
    char open(Payload payload) {
        scanner.open(payload.bytes, payload.start, payload.end);
        members.scan(scanner);
        if (members.token(OP) == Token.NULL) {
            throw new BrokenMessageException(
                    "the message is no Debezium event, as it has no \"op\"; for flattened events use FORMAT UPSERT");
        }
        boolean letter = members.token(OP) == Token.STRING && members.end(OP) - members.start(OP) == "'c'".length();
        return letter ? (char) payload.bytes[members.start(OP) + 1] : '?';
    }

    @Nullable
    RowImage before(Payload payload) {
        return image(payload, BEFORE, before);
    }

    RowImage after(Payload payload) {
        RowImage image = image(payload, AFTER, after);
        if (image == null) {
            throw new BrokenMessageException("the event has no object in \"after\"");
        }
        return image;
    }

    private @Nullable RowImage image(Payload payload, int slot, RowImage image) {
        if (members.token(slot) != Token.OBJECT) {
            return null;
        }
        image.open(payload, members.start(slot), members.end(slot));
        return image;
    }
}
