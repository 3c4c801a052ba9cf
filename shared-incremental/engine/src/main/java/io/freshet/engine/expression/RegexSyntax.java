package io.freshet.engine.expression;

import com.google.common.collect.ImmutableMap;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Compiles PostgreSQL's regular expressions for RE2/J, which matches in time linear in the text. What that rules out,
 * back references and lookaround, is refused.
 */
final class RegexSyntax {
    /** The most characters, with counted repeats written out. It bounds the matcher's memory and stack. */
    private static final int MOST_SIZE = 5000;

    private static final String WORD = "\\pL\\pN_";
    private static final ImmutableMap<String, String> CLASSES = ImmutableMap.of(
            "[:alpha:]",
            "\\pL",
            "[:alnum:]",
            "\\pL\\pN",
            "[:upper:]",
            "\\p{Lu}",
            "[:lower:]",
            "\\p{Ll}",
            "[:word:]",
            WORD);
    private static final java.util.regex.Pattern TOKEN = java.util.regex.Pattern.compile(
            "(?s)\\\\u\\p{XDigit}{4}|\\\\.|\\[:\\w+:]|\\{(?:\\d{1,4},)?(?<count>\\d{1,4}),?}|.");

    private RegexSyntax() {}

    /** The flag {@code g} is the caller's to heed. */
    static Pattern compile(String pattern, String flags) {
        boolean anyCase = false;
        boolean byLines = false;
        for (int at = 0; at < flags.length(); at++) {
            char flag = flags.charAt(at);
            switch (flag) {
                case 'i', 'c' -> anyCase = flag == 'i';
                case 'n', 'm', 's' -> byLines = flag != 's';
                case 'g' -> {}
                default ->
                    throw Failures.invalid(
                            "regular expression flag \"" + flag + "\" is not supported; use i, c, n, m, s or g");
            }
        }
        try {
            return translate(
                    pattern,
                    byLines,
                    (anyCase ? Pattern.CASE_INSENSITIVE : 0) | (byLines ? Pattern.MULTILINE : Pattern.DOTALL));
        } catch (PatternSyntaxException e) {
            throw Failures.invalid(
                    "invalid or unsupported regular expression \"%s\": %s".formatted(pattern, e.getDescription()));
        }
    }

    /** The regular expression that matches what a pattern of SIMILAR TO does. */
    static String ofSimilar(String pattern, String escape) {
        if (escape.length() > 1) {
            throw Failures.invalid("an escape must be empty or one character");
        }
        StringBuilder regex = new StringBuilder("^(?:");
        boolean inClass = false;
        for (int at = 0; at < pattern.length(); at++) {
            char next = pattern.charAt(at);
            if (escape.indexOf(next) == 0) {
                if (++at < pattern.length() && (inClass || pattern.charAt(at) != '"')) {
                    regex.append('\\').append(pattern.charAt(at));
                }
            } else if (inClass) {
                regex.append(next == '\\' ? "\\\\" : String.valueOf(next));
                inClass = next != ']';
            } else {
                regex.append(
                        switch (next) {
                            case '%' -> ".*";
                            case '_' -> ".";
                            case '\\', '.', '^', '$' -> "\\" + next;
                            default -> String.valueOf(next);
                        });
                inClass = next == '[';
            }
        }
        return regex.append(")$").toString();
    }

    private static Pattern translate(String pattern, boolean byLines, int options) {
        StringBuilder regex = new StringBuilder();
        Deque<Long> groupStarts = new ArrayDeque<>();
        long size = 0;
        long atomStart = 0;
        int classStart = -1;
        boolean afterRepeat = false;
        boolean lazy = false;
        for (java.util.regex.Matcher token = TOKEN.matcher(pattern); token.find(); ) {
            String text = token.group();
            if (classStart >= 0) {
                boolean empty = token.start() == classStart + (pattern.startsWith("^", classStart) ? 1 : 0);
                boolean closes = text.equals("]") && !empty;
                boolean negates = text.equals("^") && token.start() == classStart;
                regex.append(
                        negates && byLines
                                ? "^\\n"
                                : text.equals("]") && empty ? "\\]" : CLASSES.getOrDefault(text, escape(text, true)));
                classStart = closes ? -1 : classStart;
                continue;
            }
            String count = token.group("count");
            lazy |= afterRepeat && text.equals("?");
            afterRepeat = count != null || (text.length() == 1 && "*+?".contains(text));
            if (count != null) {
                size += (size - atomStart) * Math.max(0, Integer.parseInt(count) - 1);
            } else {
                atomStart = text.equals(")") && !groupStarts.isEmpty() ? groupStarts.pop() : size;
                size++;
            }
            if (text.equals("(")) {
                groupStarts.push(atomStart);
            } else if (text.equals("[")) {
                classStart = token.end();
            }
            if (size > MOST_SIZE || groupStarts.size() > MOST_SIZE / 25) {
                throw new FreshetException(
                        ErrorCode.LIMIT_EXCEEDED,
                        "a regular expression has at most %d characters with its repeats written out, nested %d deep"
                                .formatted(MOST_SIZE, MOST_SIZE / 25));
            }
            regex.append(escape(text, false));
        }
        return Pattern.compile(regex.toString(), options | (lazy ? 0 : Pattern.LONGEST_MATCH));
    }

    private static String escape(String token, boolean inClass) {
        return switch (token) {
            case "\\w" -> inClass ? WORD : "[" + WORD + "]";
            case "\\W" -> inClass ? token : "[^" + WORD + "]";
            case "\\y" -> "\\b";
            case "\\Y" -> "\\B";
            case "\\b" -> "\\x08";
            case "\\B" -> "\\\\";
            case "\\Z" -> "\\z";
            default -> token.startsWith("\\u") ? "\\x{" + token.substring(2) + "}" : token;
        };
    }
}
