package io.freshet.connectors.encode;

import com.fasterxml.jackson.core.JsonGenerator;
import io.freshet.engine.data.Column;
import io.freshet.engine.type.Type;
import java.io.IOException;

/** Writes the values of one type as JSON. */
@FunctionalInterface
public interface JsonValueWriter {
    /** Writes a value that is not NULL. */
    void writeValue(Column column, int row, JsonGenerator out) throws IOException;

    default void write(Column column, int row, JsonGenerator out) throws IOException {
        if (column.isNull(row)) {
            out.writeNull();
        } else {
            writeValue(column, row, out);
        }
    }

    static JsonValueWriter of(Type type, JsonStyle style) {
        return JsonValueWriters.of(type, style);
    }
}
