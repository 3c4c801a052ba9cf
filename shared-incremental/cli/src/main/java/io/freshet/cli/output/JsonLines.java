package io.freshet.cli.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One JSON object on one line for each statement. */
final class JsonLines {
    private static final JsonFactory JSON =
            JsonFactory.builder().disable(StreamWriteFeature.AUTO_CLOSE_TARGET).build();

    private JsonLines() {}

    static void result(Schema schema, Iterable<List<@Nullable String>> rows, List<String> notices, PrintWriter out) {
        line(out, json -> {
            json.writeArrayFieldStart("columns");
            for (Field field : schema.fields()) {
                json.writeStartObject();
                json.writeStringField("name", field.name());
                json.writeStringField("type", field.type().toString());
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeArrayFieldStart("rows");
            for (List<@Nullable String> row : rows) {
                writeStrings(json, row);
            }
            json.writeEndArray();
            json.writeFieldName("notices");
            writeStrings(json, notices);
        });
    }

    static void error(String message, PrintWriter out) {
        line(out, json -> json.writeStringField("error", message));
    }

    private static void writeStrings(JsonGenerator json, List<? extends @Nullable String> values) throws IOException {
        json.writeStartArray();
        for (String value : values) {
            json.writeString(value);
        }
        json.writeEndArray();
    }

    private static void line(PrintWriter out, Members members) {
        try (JsonGenerator json = JSON.createGenerator(out)) {
            json.writeStartObject();
            members.write(json);
            json.writeEndObject();
            json.writeRaw('\n');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private interface Members {
        void write(JsonGenerator json) throws IOException;
    }
}
