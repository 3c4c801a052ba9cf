package io.freshet.sql.parser;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.sql.Dialect;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Limit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Cuts a statement into tokens by its dialect's rules. Every word comes out as an identifier. */
final class Lexer {
    /** Longer symbols come before those that they start with. */
    private static final ImmutableMap<String, Integer> SYMBOLS = symbols();

    private static final ImmutableMap<String, Integer> SPARK_SYMBOLS = ImmutableMap.of(
            "<=>",
            GrammarConstants.OTHER_OPERATOR,
            "==",
            GrammarConstants.EQ,
            "::",
            GrammarConstants.DOUBLE_COLON,
            ":",
            GrammarConstants.COLON);
    private static final ImmutableMap<String, String> SPARK_SUFFIXES = ImmutableMap.of(
            "y", "tinyint", "s", "smallint", "l", "bigint", "f", "real", "d", "double", "bd", "decimal");

    private final Dialect dialect;
    private final String text;
    private int offset;
    private int line;
    private int column;
    /** The offset that {@link #line} and {@link #column} describe. */
    private int located;

    Lexer(ScriptStatement statement, Dialect dialect) {
        this.dialect = dialect;
        text = statement.text();
        line = statement.line();
        column = statement.column();
    }

    /** The next token, which at the end is EOF, any number of times. */
    Lexeme next() {
        skipSpace();
        if (offset == text.length()) {
            return token(GrammarConstants.EOF, "");
        }
        char first = text.charAt(offset);
        if (isDigit(first) || (first == '.' && isDigit(peek(1)))) {
            return number();
        }
        if (dialect.isSpark() && isQuote(first)) {
            return token(GrammarConstants.TEXT_LITERAL, sparkString());
        }
        if (first == '\'') {
            return token(GrammarConstants.TEXT_LITERAL, quoted('\'', "string"));
        }
        if (first == (dialect.isSpark() ? '`' : '"')) {
            String name = quoted(first, "quoted name");
            if (name.isEmpty()) {
                throw error("a quoted name cannot be empty");
            }
            return token(
                            GrammarConstants.IDENTIFIER,
                            dialect == Dialect.POSTGRES ? name : name.toLowerCase(Locale.ROOT))
                    .spelled(name);
        }
        if (first == '$') {
            return dollarQuoted();
        }
        return isWordStart(first) ? word() : symbol();
    }

    /** Where in the text the last token ends. */
    int offset() {
        return offset;
    }

    /** Where in the text the next token starts. */
    int nextOffset() {
        skipSpace();
        return offset;
    }

    private void skipSpace() {
        while (true) {
            while (Character.isWhitespace(peek(0))) {
                offset++;
            }
            locate();
            if (text.startsWith("--", offset)) {
                while (offset < text.length() && peek(0) != '\n' && peek(0) != '\r') {
                    offset++;
                }
            } else if (text.startsWith("/*", offset)) {
                skipBlockComment();
            } else {
                return;
            }
        }
    }

    private void skipBlockComment() {
        int depth = 0;
        do {
            if (offset >= text.length()) {
                throw error("unterminated comment");
            }
            int change = text.startsWith("/*", offset) ? 1 : text.startsWith("*/", offset) ? -1 : 0;
            depth += change;
            offset += change == 0 ? 1 : 2;
        } while (depth > 0);
    }

    private Lexeme word() {
        int start = offset;
        while (isWordStart(peek(0)) || isDigit(peek(0)) || peek(0) == '$') {
            offset++;
        }
        String word = Ascii.toLowerCase(text.substring(start, offset));
        if (peek(0) == '\'' && word.equals("e")) {
            return token(GrammarConstants.TEXT_LITERAL, escapeString());
        }
        if (peek(0) == '\'' && word.equals("x") && dialect != Dialect.POSTGRES) {
            return token(GrammarConstants.TYPED_LITERAL, "varbinary").spelled(quoted('\'', "string"));
        }
        if (isQuote(peek(0)) && word.equals("r") && dialect.isSpark()) {
            return token(GrammarConstants.TEXT_LITERAL, quoted(peek(0), "string"));
        }
        if (peek(0) == '\'' && word.length() == 1 && "bnx".contains(word)) {
            throw Errors.unsupported(position(), "a string with the prefix " + Ascii.toUpperCase(word));
        }
        return new Lexeme(GrammarConstants.IDENTIFIER, word, true, line, column).spelled(text.substring(start, offset));
    }

    private Lexeme number() {
        int start = offset;
        int kind = GrammarConstants.UNSIGNED_INTEGER_LITERAL;
        skipDigits();
        if (peek(0) == '.') {
            kind = GrammarConstants.DECIMAL_NUMERIC_LITERAL;
            offset++;
            skipDigits();
        }
        int sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
        if ((peek(0) == 'e' || peek(0) == 'E') && isDigit(peek(1 + sign))) {
            kind = GrammarConstants.APPROX_NUMERIC_LITERAL;
            offset += 1 + sign;
            if (skipDigits() > 4) {
                throw Errors.at(position(), ErrorCode.OUT_OF_RANGE, "the number's exponent is out of range");
            }
        }
        int end = offset;
        while (isWordStart(peek(0))) {
            offset++;
        }
        String suffix = dialect.isSpark() ? SPARK_SUFFIXES.get(Ascii.toLowerCase(text.substring(end, offset))) : null;
        if (offset > end && suffix == null) {
            throw error("a number runs into a word; put a space between them, or quote the value");
        }
        if (Limit.DIGITS.isExceededBy(offset - start)) {
            throw Limit.DIGITS.refusal(position());
        }
        return suffix == null
                ? token(kind, text.substring(start, end))
                : token(GrammarConstants.TYPED_LITERAL, suffix).spelled(text.substring(start, end));
    }

    private int skipDigits() {
        int start = offset;
        while (isDigit(peek(0))) {
            offset++;
        }
        return offset - start;
    }

    private String quoted(char quote, String what) {
        StringBuilder content = new StringBuilder();
        while (true) {
            int end = text.indexOf(quote, offset + 1);
            if (end < 0) {
                throw error("unterminated " + what);
            }
            content.append(text, offset + 1, end);
            offset = end + 1;
            if (peek(0) != quote) {
                return content.toString();
            }
            content.append(quote);
        }
    }

    private String escapeString() {
        int start = ++offset;
        while (peek(0) != '\'' || peek(1) == '\'') {
            if (offset >= text.length()) {
                throw error("unterminated string");
            }
            offset += peek(0) == '\\' || peek(0) == '\'' ? 2 : 1;
        }
        String body = text.substring(start, offset++);
        return EscapeString.decode(body).orElseThrow(() -> error("the string's escapes do not spell valid text"));
    }

    /** Two quotes in a row are one to Spark 4.1 and none to Spark 3.5, so they are refused. */
    private String sparkString() {
        char quote = peek(0);
        int start = ++offset;
        while (peek(0) != quote) {
            if (offset >= text.length()) {
                throw error("unterminated string");
            }
            offset += peek(0) == '\\' ? 2 : 1;
        }
        String body = text.substring(start, offset++);
        if (peek(0) == quote) {
            throw error("write a quote within a string with a backslash before it");
        }
        return SparkString.decode(body).orElseThrow(() -> error("the string's escapes do not spell valid text"));
    }

    /** {@code $1} is the name of a SQL function's first parameter. */
    private Lexeme parameter() {
        SqlParserPos position = position();
        StringBuilder name = new StringBuilder("$");
        for (offset++; isDigit(peek(0)); offset++) {
            name.append((char) peek(0));
        }
        return new Lexeme(
                GrammarConstants.IDENTIFIER, name.toString(), false, position.getLineNum(), position.getColumnNum());
    }

    private Lexeme dollarQuoted() {
        if (isDigit(peek(1))) {
            return parameter();
        }
        int start = offset++;
        while (isWordStart(peek(0)) || isDigit(peek(0))) {
            offset++;
        }
        if (peek(0) != '$') {
            throw error("syntax error at or near \"$\"");
        }
        String tag = text.substring(start, ++offset);
        int end = text.indexOf(tag, offset);
        if (end < 0) {
            throw error("unterminated dollar-quoted string");
        }
        String content = text.substring(offset, end);
        offset = end + tag.length();
        return token(GrammarConstants.TEXT_LITERAL, content);
    }

    private Lexeme symbol() {
        for (Map.Entry<String, Integer> symbol : dialect.isSpark()
                ? Iterables.concat(SPARK_SYMBOLS.entrySet(), SYMBOLS.entrySet())
                : SYMBOLS.entrySet()) {
            if (text.startsWith(symbol.getKey(), offset)) {
                offset += symbol.getKey().length();
                return token(symbol.getValue(), symbol.getKey());
            }
        }
        char character = peek(0);
        throw error(
                Character.isISOControl(character)
                        ? "syntax error at the character U+%04X".formatted((int) character)
                        : "syntax error at or near \"" + character + "\"");
    }

    private void locate() {
        for (; located < offset; located++) {
            if (text.charAt(located) == '\n') {
                line++;
                column = 1;
            } else {
                column++;
            }
        }
    }

    private char peek(int ahead) {
        return offset + ahead < text.length() ? text.charAt(offset + ahead) : '\0';
    }

    private Lexeme token(int kind, String image) {
        return new Lexeme(kind, image, false, line, column);
    }

    private SqlParserPos position() {
        return new SqlParserPos(line, column);
    }

    private FreshetException error(String message) {
        return Errors.at(position(), ErrorCode.SYNTAX, message);
    }

    private static boolean isQuote(char character) {
        return character == '\'' || character == '"';
    }

    private static boolean isDigit(char character) {
        return character >= '0' && character <= '9';
    }

    private static boolean isWordStart(char character) {
        return character == '_'
                || Character.isLetter(character)
                || (character > Ascii.MAX && !Character.isWhitespace(character));
    }

    private static ImmutableMap<String, Integer> symbols() {
        ImmutableMap.Builder<String, Integer> symbols = ImmutableMap.<String, Integer>builder()
                .put(",", GrammarConstants.COMMA)
                .put("(", GrammarConstants.LPAREN)
                .put(")", GrammarConstants.RPAREN)
                .put("[", GrammarConstants.LBRACKET)
                .put("]", GrammarConstants.RBRACKET)
                .put(".", GrammarConstants.DOT)
                .put(";", GrammarConstants.SEMICOLON)
                .put("::", GrammarConstants.DOUBLE_COLON);
        for (String other : List.of(
                "||", "->>", "->", "#>>", "#>", "#-", "?|", "?&", "?", ":", "@>", "<@", "<<", "&&", "!~*", "!~", "~*",
                "~", "^", "&", "|", "#")) {
            symbols.put(other, GrammarConstants.OTHER_OPERATOR);
        }
        return symbols.put("=>", GrammarConstants.NAMED_ARGUMENT_ASSIGNMENT)
                .put("<=", GrammarConstants.LE)
                .put(">=", GrammarConstants.GE)
                .put("<>", GrammarConstants.NE)
                .put("!=", GrammarConstants.NE)
                .put("=", GrammarConstants.EQ)
                .put("<", GrammarConstants.LT)
                .put(">", GrammarConstants.GT)
                .put("+", GrammarConstants.PLUS)
                .put("-", GrammarConstants.MINUS)
                .put("*", GrammarConstants.STAR)
                .put("/", GrammarConstants.SLASH)
                .put("%", GrammarConstants.PERCENT_REMAINDER)
                .buildOrThrow();
    }
}
