package io.freshet.engine.expression;

import com.google.common.math.IntMath;
import com.google.re2j.Pattern;
import java.util.List;
import java.util.regex.MatchResult;

/**
 * A text that every match of a regular expression contains. Looking for it is far cheaper than matching, and rules out
 * either all of a subject or its start.
 *
 * @param reach the most UTF-16 units that a match has before that text
 */
record RequiredText(String text, int reach) {
    private static final RequiredText NONE = new RequiredText("", 0);
    private static final int UNBOUNDED = Integer.MAX_VALUE;

    /** A bracketed class, an escape of one sign or of a class, a counted repeat, or any one character. */
    private static final java.util.regex.Pattern TOKEN = java.util.regex.Pattern.compile(
            "(?s)\\[\\^?+]?+(?:\\[:\\^?\\w+:]|\\\\.|[^]\\\\])*+]|\\\\[\\p{Punct}dDsSwWbBAz]|\\{\\d+,?\\d*}|\\(\\?:|.");

    /** The longest run of plain characters outside any group. It gives up on syntax that it does not know. */
    static RequiredText of(Pattern pattern) {
        if ((pattern.flags() & Pattern.CASE_INSENSITIVE) != 0) {
            return NONE;
        }
        List<String> tokens = TOKEN.matcher(pattern.pattern())
                .results()
                .map(MatchResult::group)
                .toList();
        RequiredText best = NONE;
        RequiredText run = NONE;
        int reach = 0;
        int depth = 0;
        for (int index = 0; index < tokens.size(); index++) {
            String token = tokens.get(index);
            String next = index + 1 < tokens.size() ? tokens.get(index + 1) : "";
            if (token.equals("\\")
                    || token.equals("[")
                    || (token.equals("(") && next.equals("?"))
                    || (token.equals("|") && depth == 0)) {
                return NONE;
            }
            depth += token.startsWith("(") ? 1 : token.equals(")") ? -1 : 0;
            if (depth == 0 && isPlain(token) && !repeats(next) && !next.equals("?")) {
                run = new RequiredText(
                        run.text + token.charAt(token.length() - 1), run.text.isEmpty() ? reach : run.reach);
                best = run.text.length() > best.text.length() ? run : best;
            } else {
                run = NONE;
            }
            reach = repeats(token)
                    ? UNBOUNDED
                    : IntMath.saturatedAdd(reach, isPlain(token) ? 1 : "()|^$?".contains(token) ? 0 : 2);
        }
        return best;
    }

    private static boolean isPlain(String token) {
        char last = token.charAt(token.length() - 1);
        return token.length() == 1
                ? last < 0x80 && "\\.^$|?*+()[]{}".indexOf(last) < 0
                : token.startsWith("\\") && !Character.isLetter(last);
    }

    private static boolean repeats(String token) {
        return token.equals("*") || token.equals("+") || token.startsWith("{");
    }

    /** A position before which no match starts, or -1 if there is no match. */
    int earliestStart(String subject) {
        int found = subject.indexOf(text);
        int start = found < 0 ? -1 : Math.max(0, found - reach);
        return start > 0 && Character.isLowSurrogate(subject.charAt(start)) ? start - 1 : start;
    }
}
