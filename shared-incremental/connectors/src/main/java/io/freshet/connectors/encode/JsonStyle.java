package io.freshet.connectors.encode;

/**
 * How the values that JSON has no type for are written.
 *
 * @param declared whether a Kafka Connect schema goes with them, so that they take Debezium's logical types
 */
public record JsonStyle(Instants instants, boolean jsonAsText, boolean hexBytes, boolean declared) {
    /** For a JSON column of a database. */
    public static final JsonStyle DOCUMENT = new JsonStyle(Instants.UTC_STRING, false, false, false);

    static final JsonStyle DECLARED = new JsonStyle(Instants.UTC_STRING, true, false, true);

    /** The forms of a TIMESTAMPTZ. */
    public enum Instants {
        UTC_STRING,
        UTC_WITHOUT_SUFFIX,
        MILLI,
        MICRO
    }
}
