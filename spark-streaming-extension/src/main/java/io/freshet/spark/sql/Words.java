package io.freshet.spark.sql;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * A statement's words and symbols, by Spark's rules, as far as they tell whose statement it is. It never fails, since
 * most statements are Spark's to judge.
 */
final class Words {
    /** Stands for any string. */
    private static final String STRING = "'";

    private final String text;
    private final List<String> words = new ArrayList<>();
    private int offset;

    Words(String text) {
        this.text = text;
    }

    /** The word at an index: in lower case, with its backticks if it has them, or empty past the end. */
    String get(int index) {
        while (words.size() <= index && skipSpace()) {
            words.add(read());
        }
        return index < words.size() ? words.get(index) : "";
    }

    /** Whether the words from an index on begin with a phrase, whose words have single spaces between them. */
    boolean at(int index, String phrase) {
        List<String> wanted = Splitter.on(' ').splitToList(phrase);
        return IntStream.range(0, wanted.size())
                .allMatch(word -> get(index + word).equals(wanted.get(word)));
    }

    boolean endsAt(int index) {
        return get(index).isEmpty() || (get(index).equals(";") && get(index + 1).isEmpty());
    }

    /** The index after a phrase if it is there, and otherwise the same index. */
    int skip(int index, String phrase) {
        return at(index, phrase) ? index + Iterables.size(Splitter.on(' ').split(phrase)) : index;
    }

    /** The parts of the dotted name at an index, which with their dots are {@code 2 * size - 1} words. */
    List<String> name(int index) {
        List<String> parts = new ArrayList<>();
        int next = index;
        do {
            String word = get(next);
            boolean quoted = word.length() > 1 && word.startsWith("`");
            parts.add(quoted ? word.substring(1, word.length() - 1).replace("``", "`") : word);
            next += 2;
        } while (get(next - 1).equals("."));
        return parts;
    }

    /** The first index, from one on, at which a phrase stands within at most this many parentheses; or -1. */
    int find(int from, String phrase, int depth) {
        int open = 0;
        for (int index = from; !get(index).isEmpty(); index++) {
            if (open <= depth && at(index, phrase)) {
                return index;
            }
            open += get(index).equals("(") ? 1 : get(index).equals(")") ? -1 : 0;
        }
        return -1;
    }

    private boolean skipSpace() {
        int comments = 0;
        while (offset < text.length()) {
            if (text.startsWith("/*", offset) || (comments > 0 && text.startsWith("*/", offset))) {
                comments += text.charAt(offset) == '/' ? 1 : -1;
                offset += 2;
            } else if (comments == 0 && text.startsWith("--", offset)) {
                int end = text.indexOf('\n', offset);
                offset = end < 0 ? text.length() : end;
            } else if (comments > 0 || Character.isWhitespace(text.charAt(offset))) {
                offset++;
            } else {
                return true;
            }
        }
        return false;
    }

    private String read() {
        int start = offset;
        char first = text.charAt(offset++);
        if (first == '\'' || first == '"' || first == '`') {
            skipQuoted(first);
            return first == '`' ? text.substring(start, offset).toLowerCase(Locale.ROOT) : STRING;
        }
        while (isWordPart(first) && offset < text.length() && isWordPart(text.charAt(offset))) {
            offset++;
        }
        return text.substring(start, offset).toLowerCase(Locale.ROOT);
    }

    private void skipQuoted(char quote) {
        while (offset < text.length()) {
            char next = text.charAt(offset++);
            boolean more = offset < text.length();
            if (more && ((next == '\\' && quote != '`') || (next == quote && text.charAt(offset) == quote))) {
                offset++;
            } else if (next == quote) {
                return;
            }
        }
    }

    private static boolean isWordPart(char character) {
        return Character.isLetterOrDigit(character) || character == '_';
    }
}
