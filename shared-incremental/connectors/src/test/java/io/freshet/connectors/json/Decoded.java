package io.freshet.connectors.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.freshet.engine.data.InputError;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.source.SourceSpec;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a decoder made of some messages. */
record Decoded(List<List<Object>> rows, List<InputError> errors) {
    static JsonFormat format(Schema schema, Map<String, String> options) {
        return JsonFormat.of(new SourceSpec("s", schema, options, "PLAIN", "JSON"));
    }

    static Decoded of(Schema schema, Map<String, String> options, String... messages) {
        List<Integer> all = IntStream.range(0, schema.size()).boxed().toList();
        return of(
                format(schema, options),
                schema,
                all,
                Stream.of(messages).map(text -> text.getBytes(UTF_8)).toList());
    }

    static Decoded of(JsonFormat format, Schema schema, List<Integer> columns, List<byte[]> messages) {
        List<Type> types = schema.select(columns).types();
        Decoded decoded = new Decoded(new ArrayList<>(), new ArrayList<>());
        format.decoder(columns)
                .decode(new PackedMessages(messages), decoded.errors::add)
                .forEach(delta -> {
                    for (int row = 0; row < delta.size(); row++) {
                        decoded.rows.add(JavaValues.row(types, delta.columns(), row));
                    }
                });
        return decoded;
    }
}
