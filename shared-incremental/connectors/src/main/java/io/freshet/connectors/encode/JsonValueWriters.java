package io.freshet.connectors.encode;

import com.fasterxml.jackson.core.JsonGenerator;
import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Int128;
import io.freshet.engine.value.TextForms;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;

/** The JSON form of each type. No form loses a digit, unless the style asks for milliseconds. */
final class JsonValueWriters {
    private static final DateTimeFormatter DATE_TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSSSS", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private JsonValueWriters() {}

    static JsonValueWriter of(Type type, JsonStyle style) {
        JsonValueWriter number = (column, row, out) -> out.writeNumber(((LongColumn) column).get(row));
        JsonValueWriter text =
                (column, row, out) -> out.writeString(TextForms.formatValue(type, column, row, ZoneOffset.UTC));
        return switch (type.kind()) {
            case BOOLEAN -> (column, row, out) -> out.writeBoolean(((LongColumn) column).get(row) != 0);
            case TINYINT, SMALLINT, INTEGER, BIGINT -> number;
            case REAL -> (column, row, out) -> out.writeNumber((float) ((DoubleColumn) column).get(row));
            case DOUBLE -> (column, row, out) -> out.writeNumber(((DoubleColumn) column).get(row));
            case DECIMAL -> style.declared() ? JsonValueWriters::writeUnscaled : text;
            case VARCHAR -> JsonValueWriters::writeText;
            case JSONB ->
                style.jsonAsText()
                        ? JsonValueWriters::writeText
                        : (column, row, out) -> out.writeRawValue(((BytesColumn) column).string(row));
            case VARBINARY -> style.hexBytes() ? text : JsonValueWriters::writeBase64;
            case DATE, TIME -> style.declared() ? number : text;
            case TIMESTAMP -> style.declared() ? number : (column, row, out) -> out.writeString(dateTime(column, row));
            case TIMESTAMPTZ ->
                switch (style.instants()) {
                    case UTC_STRING -> (column, row, out) -> out.writeString(dateTime(column, row) + "Z");
                    case UTC_WITHOUT_SUFFIX ->
                        (column, row, out) ->
                                out.writeString(dateTime(column, row).replace('T', ' '));
                    case MILLI ->
                        (column, row, out) -> out.writeNumber(Math.floorDiv(((LongColumn) column).get(row), 1000));
                    case MICRO -> number;
                };
            case INTERVAL -> JsonValueWriters::writeInterval;
            case ARRAY -> array(of(type.element(), style));
            case MAP ->
                map(
                        type.element().fieldTypes().get(0),
                        of(type.element().fieldTypes().get(1), style));
            case STRUCT -> struct(new ObjectWriter(type.fields(), style));
        };
    }

    private static JsonValueWriter array(JsonValueWriter elements) {
        return (column, row, out) -> {
            ArrayColumn arrays = (ArrayColumn) column;
            out.writeStartArray();
            for (int at = arrays.start(row); at < arrays.end(row); at++) {
                elements.write(arrays.elements(), at, out);
            }
            out.writeEndArray();
        };
    }

    private static JsonValueWriter map(Type keyType, JsonValueWriter values) {
        return (column, row, out) -> {
            ArrayColumn maps = (ArrayColumn) column;
            List<Column> entries = ((StructColumn) maps.elements()).fields();
            out.writeStartObject();
            for (int at = maps.start(row); at < maps.end(row); at++) {
                out.writeFieldName(TextForms.formatValue(keyType, entries.get(0), at, ZoneOffset.UTC));
                values.write(entries.get(1), at, out);
            }
            out.writeEndObject();
        };
    }

    private static JsonValueWriter struct(ObjectWriter members) {
        return (column, row, out) -> members.write(((StructColumn) column).fields(), row, out);
    }

    private static String dateTime(Column column, int row) {
        return DATE_TIME.format(Instant.EPOCH.plus(((LongColumn) column).get(row), ChronoUnit.MICROS));
    }

    private static void writeText(Column column, int row, JsonGenerator out) throws IOException {
        BytesColumn text = (BytesColumn) column;
        out.writeUTF8String(text.bytes(), text.start(row), text.length(row));
    }

    private static void writeBase64(Column column, int row, JsonGenerator out) throws IOException {
        BytesColumn bytes = (BytesColumn) column;
        out.writeBinary(bytes.bytes(), bytes.start(row), bytes.length(row));
    }

    private static void writeUnscaled(Column column, int row, JsonGenerator out) throws IOException {
        Int128 value = new Int128();
        value.set(column, row);
        out.writeBinary(value.toBigInteger().toByteArray());
    }

    /** ISO 8601 with a sign on each part, as Debezium and PostgreSQL write it. */
    private static void writeInterval(Column column, int row, JsonGenerator out) throws IOException {
        Interval interval = Interval.unpack(((WideColumn) column).high()[row], ((WideColumn) column).low()[row]);
        long micros = interval.micros();
        out.writeString("P" + interval.months() / 12 + "Y" + interval.months() % 12 + "M" + interval.days() + "DT"
                + micros / Dates.MICROS_PER_HOUR + "H" + micros % Dates.MICROS_PER_HOUR / Dates.MICROS_PER_MINUTE + "M"
                + BigDecimal.valueOf(micros % Dates.MICROS_PER_MINUTE, 6)
                        .stripTrailingZeros()
                        .toPlainString() + "S");
    }
}
