package io.freshet.connectors.mysql;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonBinary;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonStringFormatter;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

/** Turns the log's binary JSON into text, with the values that JSON lacks spelt as a query gives them. */
final class JsonText extends JsonStringFormatter {
    private JsonText() {}

    static String of(byte[] binary) throws IOException {
        if (binary.length == 0) {
            return "null";
        }
        JsonText text = new JsonText();
        ByteArrayInputStream input = new ByteArrayInputStream(binary) {
            @Override
            public String readString(int length) throws IOException {
                return new String(read(length), StandardCharsets.UTF_8);
            }
        };
        new JsonBinary(input).parse(text);
        return text.getString();
    }

    @Override
    public void valueDatetime(int year, int month, int day, int hour, int minute, int second, int micros) {
        value(Temporals.date(year, month, day) + " " + Temporals.time(hour, minute, second, micros, 6));
    }

    @Override
    public void valueTime(int hour, int minute, int second, int micros) {
        value(Temporals.time(hour, minute, second, micros, 6));
    }

    @Override
    public void valueOpaque(ColumnType type, byte[] bytes) {
        value("base64:type" + type.getCode() + ":" + Base64.getEncoder().encodeToString(bytes));
    }
}
