package io.freshet.sql.parser;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Ints;
import io.freshet.engine.FreshetException;
import io.freshet.sql.Dialect;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.sql.parser.SqlParserPos;

/** The tokens of a statement in the shell's dialect, of which a caller may replace some before it is parsed. */
public final class Tokens {
    private static final Pattern POSITION = Pattern.compile("^line (\\d{1,9}), column (\\d{1,9}): ");

    private final String text;
    private final List<Token> tokens = new ArrayList<>();
    private final NavigableMap<Integer, String> replacements = new TreeMap<>();

    /** What a token is. A word has no quotes, and a name has them. */
    public enum Sort {
        WORD,
        NAME,
        STRING,
        INTEGER,
        NUMBER,
        PARAMETER,
        SYMBOL,
        END
    }

    private record Token(Sort sort, String value, int start) {}

    /** Reads a statement, or throws its syntax error. One that is too large to parse is refused here. */
    public Tokens(String text) {
        this.text = text;
        Lexer lexer = new Lexer(new ScriptStatement(text, 1, 1), Dialect.POSTGRES);
        Bulk bulk = new Bulk();
        int line = 1;
        int lineStart = 0;
        Token token;
        do {
            Lexeme next = lexer.next();
            bulk.count(next);
            for (; line < next.beginLine; line++) {
                lineStart = text.indexOf('\n', lineStart) + 1;
            }
            int start = lineStart + next.beginColumn - 1;
            token = new Token(sortOf(next, start), next.image, start);
            tokens.add(token);
        } while (token.sort() != Sort.END);
    }

    private Sort sortOf(Lexeme lexeme, int start) {
        return switch (lexeme.kind) {
            case GrammarConstants.EOF -> Sort.END;
            case GrammarConstants.TEXT_LITERAL -> Sort.STRING;
            case GrammarConstants.UNSIGNED_INTEGER_LITERAL -> Sort.INTEGER;
            case GrammarConstants.DECIMAL_NUMERIC_LITERAL, GrammarConstants.APPROX_NUMERIC_LITERAL -> Sort.NUMBER;
            case GrammarConstants.IDENTIFIER ->
                switch (text.charAt(start)) {
                    case '$' -> Sort.PARAMETER;
                    case '"' -> Sort.NAME;
                    default -> Sort.WORD;
                };
            default -> Sort.SYMBOL;
        };
    }

    public int size() {
        return tokens.size() - 1;
    }

    /** The sort of a token; {@link Sort#END} on either side of the statement. */
    public Sort sort(int index) {
        return token(index).sort();
    }

    /** A word in lower case, the content of a string or a name, or anything else as it is written. */
    public String value(int index) {
        return token(index).value();
    }

    /** Whether these words and symbols follow each other from an index on. */
    public boolean at(int index, String... values) {
        for (int offset = 0; offset < values.length; offset++) {
            Token token = token(index + offset);
            if ((token.sort() != Sort.WORD && token.sort() != Sort.SYMBOL)
                    || !token.value().equals(values[offset])) {
                return false;
            }
        }
        return true;
    }

    /** The number of a parameter such as {@code $2}, or 0 for any other token. */
    public int parameter(int index) {
        return sort(index) == Sort.PARAMETER
                ? Objects.requireNonNullElse(Ints.tryParse(value(index).substring(1)), Integer.MAX_VALUE)
                : 0;
    }

    private Token token(int index) {
        return tokens.get(index < 0 || index > size() ? size() : index);
    }

    /** Puts other SQL in the place of {@code count} tokens. */
    public void replace(int index, int count, String sql) {
        for (int offset = 0; offset < count; offset++) {
            replacements.put(index + offset, offset == 0 ? " " + sql + " " : "");
        }
    }

    /** The statement with its replacements. */
    public String text() {
        StringBuilder result = new StringBuilder();
        int copied = 0;
        for (Map.Entry<Integer, String> replacement : replacements.entrySet()) {
            result.append(text, copied, token(replacement.getKey()).start()).append(replacement.getValue());
            copied = token(replacement.getKey() + 1).start();
        }
        return result.append(text, copied, text.length()).toString();
    }

    /** The string literal of a value. */
    public static String quote(String value) {
        return "'" + value.replace("'", "''") + "'";
    }

    /** An error in {@link #text}, with the position that its cause has in the statement as it was written. */
    public FreshetException relocate(FreshetException error) {
        int offset = replacements.isEmpty() ? -1 : offsetOf(error, text());
        if (offset < 0) {
            return error;
        }
        for (Map.Entry<Integer, String> replacement : replacements.entrySet()) {
            int start = token(replacement.getKey()).start();
            int end = start + replacement.getValue().length();
            if (offset < end) {
                offset = Math.min(offset, start);
                break;
            }
            offset += token(replacement.getKey() + 1).start() - end;
        }
        String before = text.substring(0, Math.min(offset, text.length()));
        return Errors.at(
                new SqlParserPos(1 + CharMatcher.is('\n').countIn(before), offset - before.lastIndexOf('\n')),
                error.code(),
                withoutPosition(error));
    }

    /** Where in a text an error lies, if its lines count from that text's start; -1 if it gives no position. */
    public static int offsetOf(FreshetException error, String text) {
        Matcher position = POSITION.matcher(FreshetException.describe(error));
        if (!position.find()) {
            return -1;
        }
        int lineStart = 0;
        for (int line = Integer.parseInt(position.group(1)); line > 1; line--) {
            lineStart = text.indexOf('\n', lineStart) + 1;
        }
        return Math.min(text.length(), lineStart + Integer.parseInt(position.group(2)) - 1);
    }

    public static String withoutPosition(FreshetException error) {
        return POSITION.matcher(FreshetException.describe(error)).replaceFirst("");
    }
}
