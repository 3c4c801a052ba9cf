package io.freshet.connectors.mysql;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A MySQL statement, read token by token. Comments are skipped, except those that the server runs. */
final class Words {
    private static final Pattern RUN_COMMENT = Pattern.compile("/\\*M?!\\d*");

    private final List<Token> tokens;
    private int next;

    /** A word, a symbol or, if it is quoted, the content of a name or a string. */
    private record Token(String text, boolean quoted) {}

    Words(String sql) {
        this(new ArrayList<>());
        int at = 0;
        while (at < sql.length()) {
            at = scan(sql, at);
        }
    }

    private Words(List<Token> tokens) {
        this.tokens = tokens;
    }

    private int scan(String sql, int at) {
        char first = sql.charAt(at);
        if (first == '#' || (sql.startsWith("--", at) && (at + 2 == sql.length() || sql.charAt(at + 2) <= ' '))) {
            return after(sql, at, "\n");
        }
        if (sql.startsWith("/*", at)) {
            Matcher run = RUN_COMMENT.matcher(sql).region(at, sql.length());
            return run.lookingAt() ? run.end() : after(sql, at + 2, "*/");
        }
        if (sql.startsWith("*/", at)) {
            return at + 2;
        }
        if (first == '\'' || first == '"' || first == '`') {
            return quoted(sql, at);
        }
        int end = at + 1;
        while (isInWord(first) && end < sql.length() && isInWord(sql.charAt(end))) {
            end++;
        }
        if (first > ' ') {
            tokens.add(new Token(sql.substring(at, end), false));
        }
        return end;
    }

    private static boolean isInWord(char character) {
        return Character.isLetterOrDigit(character) || character == '_' || character == '$' || character > 0x7f;
    }

    private static int after(String sql, int from, String end) {
        int found = sql.indexOf(end, from);
        return found < 0 ? sql.length() : found + end.length();
    }

    private int quoted(String sql, int start) {
        char quote = sql.charAt(start);
        StringBuilder content = new StringBuilder();
        int at = start + 1;
        while (at < sql.length()) {
            char character = sql.charAt(at++);
            if (character == '\\' && quote != '`' && at < sql.length()) {
                char escaped = sql.charAt(at++);
                int known = "0bnrtZ".indexOf(escaped);
                content.append(escaped == '%' || escaped == '_' ? "\\" : "")
                        .append(known < 0 ? escaped : "\0\b\n\r\t\032".charAt(known));
            } else if (character != quote) {
                content.append(character);
            } else if (at < sql.length() && sql.charAt(at) == quote) {
                content.append(sql.charAt(at++));
            } else {
                break;
            }
        }
        tokens.add(new Token(content.toString(), true));
        return at;
    }

    static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    boolean atEnd() {
        return next >= tokens.size();
    }

    /** Whether these words come next, without quotes and in any case. */
    boolean at(String... words) {
        return next + words.length <= tokens.size()
                && IntStream.range(0, words.length)
                        .allMatch(index -> !tokens.get(next + index).quoted()
                                && tokens.get(next + index).text().equalsIgnoreCase(words[index]));
    }

    boolean atAny(String... words) {
        return Arrays.stream(words).anyMatch(word -> at(word));
    }

    /** Takes these words if they all come next. */
    boolean accept(String... words) {
        boolean found = at(words);
        next += found ? words.length : 0;
        return found;
    }

    boolean acceptAny(String... words) {
        return Arrays.stream(words).anyMatch(word -> accept(word));
    }

    /** The next token's text; empty at the end. */
    String take() {
        return atEnd() ? "" : tokens.get(next++).text();
    }

    String takeLowerCase() {
        return take().toLowerCase(Locale.ROOT);
    }

    /** Takes a token, or all that is in the parentheses that come next. */
    void skip() {
        if (at("(")) {
            list();
        } else {
            take();
        }
    }

    /** Takes the items of a list in parentheses, or none if no list comes next. */
    List<Words> list() {
        return accept("(") ? items() : List.of();
    }

    /** Takes items that commas part, up to the end or past a closing parenthesis. */
    List<Words> items() {
        List<Words> items = new ArrayList<>();
        do {
            int start = next;
            for (int depth = 0; !atEnd() && (depth > 0 || !atAny(",", ")")); next++) {
                depth += at("(") ? 1 : at(")") ? -1 : 0;
            }
            items.add(new Words(tokens.subList(start, next)));
        } while (accept(","));
        accept(")");
        return items;
    }

    /** What is left, to be read without moving on here. */
    Words rest() {
        return new Words(tokens.subList(next, tokens.size()));
    }

    /** Whether any token that is left has this text, in any case. */
    boolean mentions(String text) {
        return tokens.stream().skip(next).anyMatch(token -> token.text().equalsIgnoreCase(text));
    }

    /** Whether these words come anywhere in what is left. */
    boolean contains(String... words) {
        Words rest = rest();
        while (!rest.atEnd() && !rest.at(words)) {
            rest.take();
        }
        return !rest.atEnd();
    }
}
