package io.freshet.sql.parser;

/**
 * The text of one statement, and where messages about it count from.
 *
 * @param text starts at the first token, and has no closing semicolon if it comes from a {@link ScriptSplitter}
 * @param line the line of the first token, from 1
 * @param column the column of the first token, from 1
 */
public record ScriptStatement(String text, int line, int column) {
    /** The longest statement, in bytes of UTF-8. */
    public static final int MAX_BYTES = 16 << 20;

    /** A statement whose lines count from its first token. Space and comments before that token are dropped. */
    public static ScriptStatement of(String text) {
        return new ScriptStatement(text.substring(ScriptSplitter.firstToken(text)), 1, 1);
    }
}
