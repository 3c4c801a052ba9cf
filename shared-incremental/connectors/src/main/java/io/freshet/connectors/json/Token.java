package io.freshet.connectors.json;

/** The kinds of JSON value. They are numbers so that storing one needs no write barrier. */
final class Token {
    static final byte NULL = 0;
    static final byte BOOLEAN = 1;
    /** A number with neither a fraction nor an exponent. */
    static final byte INTEGER = 2;

    static final byte NUMBER = 3;
    /** A string with no escape in it. */
    static final byte STRING = 4;

    static final byte ESCAPED_STRING = 5;
    static final byte ARRAY = 6;
    static final byte OBJECT = 7;

    private Token() {}

    static boolean isString(byte token) {
        return token == STRING || token == ESCAPED_STRING;
    }
}
