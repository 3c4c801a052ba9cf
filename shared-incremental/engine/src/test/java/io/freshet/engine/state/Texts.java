package io.freshet.engine.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;
import java.util.List;
import java.util.stream.IntStream;

/** Bytes as strings of one character each, which compare as unsigned bytes do. */
final class Texts {
    private Texts() {}

    static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    static BytesColumn column(List<String> texts) {
        BytesColumn.Builder builder = new BytesColumn.Builder(texts.size());
        for (String text : texts) {
            if (text == null) {
                builder.appendNull();
            } else {
                builder.append(bytes(text));
            }
        }
        return builder.build();
    }

    static Keys keys(List<String> texts) {
        return Keys.of(column(texts));
    }

    static String text(byte[] bytes, int start, int length) {
        return new String(bytes, start, length, ISO_8859_1);
    }

    static List<String> texts(BytesColumn column) {
        return IntStream.range(0, column.size())
                .mapToObj(
                        row -> column.isNull(row) ? null : text(column.bytes(), column.start(row), column.length(row)))
                .toList();
    }

    /** The texts of the numbers from zero, each after a prefix. */
    static List<String> numbered(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(number -> prefix + number).toList();
    }
}
