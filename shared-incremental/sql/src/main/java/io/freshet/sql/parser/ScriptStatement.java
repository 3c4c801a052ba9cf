package io.freshet.sql.parser;

import org.apache.calcite.sql.parser.SqlParserPos;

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

    /** The text from a token on, without a closing semicolon. */
    String from(SqlParserPos token) {
        int start = 0;
        for (int passed = line; passed < token.getLineNum(); passed++) {
            start = text.indexOf('\n', start) + 1;
        }
        String rest = text.substring(start + token.getColumnNum() - (token.getLineNum() == line ? column : 1))
                .strip();
        return rest.endsWith(";") ? rest.substring(0, rest.length() - 1) : rest;
    }
}
