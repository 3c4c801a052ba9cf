package io.freshet.connectors.encode;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import io.freshet.engine.data.Column;
import io.freshet.engine.type.Field;
import java.io.IOException;
import java.util.List;

/** Writes a row of columns as a JSON object. */
final class ObjectWriter {
    private final List<SerializedString> names;
    private final List<JsonValueWriter> values;

    ObjectWriter(List<Field> fields, JsonStyle style) {
        names = fields.stream().map(field -> new SerializedString(field.name())).toList();
        values = fields.stream()
                .map(field -> JsonValueWriters.of(field.type(), style))
                .toList();
    }

    void write(List<Column> columns, int row, JsonGenerator out) throws IOException {
        out.writeStartObject();
        for (int index = 0; index < names.size(); index++) {
            out.writeFieldName(names.get(index));
            values.get(index).write(columns.get(index), row, out);
        }
        out.writeEndObject();
    }
}
