package io.freshet.sql.statement;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * {@code FORMAT format ENCODE encoding (options) KEY ENCODE keyEncoding (keyOptions)}, with the words in lower case.
 *
 * @param keyEncoding absent without KEY ENCODE
 */
public record RowFormat(
        String format,
        String encoding,
        Map<String, String> options,
        @Nullable String keyEncoding,
        Map<String, String> keyOptions) {
    public RowFormat(String format, String encoding, Map<String, String> options) {
        this(format, encoding, options, null, Map.of());
    }
}
