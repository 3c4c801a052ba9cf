package io.freshet.connectors.json;

import com.google.common.base.Utf8;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.type.Type;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads columns of the primary key from a message's key: an object that has them all, or the value of the only one. */
final class MessageKey {
    private final JsonFormat format;
    private final List<Integer> columns;
    private final @Nullable Translator translator;
    private final Payload payload;
    private final RowImage image;
    private final ValueReader textReader;
    private ValueReader scalarReader;
    private ValueForms scalarForms;
    private byte @Nullable [] quotedText;

    MessageKey(JsonFormat format, List<Integer> columns) {
        this.format = format;
        this.columns = columns;
        translator = format.translator(true);
        payload = new Payload(format.forms(), !format.hasColumn("payload"), format.changes() == ChangeFormat.UPSERT);
        image = new RowImage(format.schema(), null);
        scalarForms = format.forms();
        textReader = scalarForms.reader(
                columns.isEmpty()
                        ? Type.VARCHAR
                        : format.schema().field(columns.get(0)).type());
        scalarReader = textReader;
    }

    /** Gives the reason if the key does not hold the columns. */
    @Nullable
    String open(ByteBuffer key) {
        quotedText = null;
        if (columns.isEmpty()) {
            return null;
        }
        byte[] bytes = key.array();
        int start = key.arrayOffset() + key.position();
        int end = key.arrayOffset() + key.limit();
        boolean binary = translator != null && translator.recognizes(bytes, start, end);
        if (format.hasTextKeys() || !(binary || looksLikeJson(bytes, start, end))) {
            return openText(bytes, start, end);
        }
        try {
            payload.open(binary ? translator : null, bytes, start, end);
        } catch (BrokenMessageException e) {
            return "the message's key is broken: " + e.getMessage();
        }
        if (payload.token != Token.OBJECT) {
            return columns.size() == 1 ? null : notAnObject();
        }
        image.open(payload, payload.start, payload.end);
        for (int column : columns) {
            if (!image.has(column)) {
                return "the message's key has no field \""
                        + format.schema().field(column).name() + "\"";
            }
        }
        return null;
    }

    /** As {@link ValueReader#read}. */
    @SuppressWarnings("ReferenceEquality")
    @Nullable
    String read(int column, ColumnBuilder builder) {
        if (quotedText != null) {
            return textReader.read(Token.STRING, quotedText, 0, quotedText.length, builder);
        }
        if (payload.token == Token.OBJECT) {
            return image.read(column, builder);
        }
        if (payload.forms() != scalarForms) {
            scalarForms = payload.forms();
            scalarReader = scalarForms.reader(format.schema().field(column).type());
        }
        return scalarReader.read(payload.token, payload.bytes, payload.start, payload.end, builder);
    }

    private @Nullable String openText(byte[] bytes, int start, int end) {
        if (columns.size() > 1) {
            return notAnObject();
        }
        if (!Utf8.isWellFormed(bytes, start, end - start)) {
            return "the message's key is not text; to go by its bytes, make INCLUDE key the PRIMARY KEY";
        }
        quotedText = new byte[end - start + 2];
        System.arraycopy(bytes, start, quotedText, 1, end - start);
        quotedText[0] = '"';
        quotedText[quotedText.length - 1] = '"';
        return null;
    }

    private String notAnObject() {
        return "the message's key must be an object with the fields "
                + String.join(", ", format.schema().select(columns).names());
    }

    private static boolean looksLikeJson(byte[] bytes, int start, int end) {
        JsonScanner in = new JsonScanner();
        return in.openMessage(bytes, start, end) && (bytes[in.at] == '{' || bytes[in.at] == '"');
    }
}
