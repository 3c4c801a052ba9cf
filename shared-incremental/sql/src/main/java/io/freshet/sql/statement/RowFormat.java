package io.freshet.sql.statement;

import java.util.Map;

/** {@code FORMAT format ENCODE encoding (options)}, with both words in lower case. */
public record RowFormat(String format, String encoding, Map<String, String> options) {}
