package io.freshet.connectors.encode;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Turns one JSON value after another into bytes, with one generator.  */
public final class JsonBuffer {
    private static final JsonFactory FACTORY = new JsonFactory().setRootValueSeparator(null);

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private @Nullable JsonGenerator generator;

    public byte[] capture(Content content) {
        try {
            JsonGenerator out = generator == null ? FACTORY.createGenerator(bytes) : generator;
            generator = null;
            bytes.reset();
            content.writeTo(out);
            out.flush();
            generator = out;
            return bytes.toByteArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** How many bytes of the current value have been written, give or take the generator's buffer. */
    public int size() {
        return bytes.size();
    }

    /** One JSON value. */
    @FunctionalInterface
    public interface Content {
        void writeTo(JsonGenerator out) throws IOException;
    }
}
