package io.freshet.sql.dialect;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Translates Trino's regular expressions and date formats to Java's, and refuses the parts that have no equal there. */
final class TrinoPatterns {
    /** Escapes of letters and digits but the plain classes; flags; POSIX classes; and intersections. */
    private static final Pattern UNSURE =
            Pattern.compile("\\\\[^a-zA-Z0-9]|(\\\\[^dDsSwWbBtnrAz]|\\(\\?[a-zA-Z-]+[:)]|\\[:|&&|}\\+)");

    /** A class in brackets, or an escape, which the group holds if it is a word boundary. */
    private static final Pattern ESCAPE = Pattern.compile("(?s)\\[(?:\\\\.|[^]])*+]|\\\\(?:([bB])|.)");

    private static final ImmutableMap<String, String> MYSQL = pairs(
            "a=EEE b=MMM c=M d=dd e=d f=SSS'000' H=HH h=hh I=hh i=mm j=DDD k=H l=h M=MMMM m=MM p=a S=ss s=ss T=HH:mm:ss W=EEEE Y=uuuu y=uu v=ww x=YYYY r=hh:mm:ss_a");
    private static final Set<String> JODA = Set.of(
            "yyyy", "YYYY", "yy", "YY", "M", "MM", "MMM", "MMMM", "d", "dd", "D", "DDD", "E", "EEE", "EEEE", "H", "HH",
            "h", "hh", "m", "mm", "s", "ss", "SSS", "a");
    private static final ImmutableMap<String, String> JODA_PARSED =
            pairs("yyyy=%Y YYYY=%Y MM=%m M=%m dd=%d d=%d HH=%H H=%H mm=%i ss=%s");
    private static final Pattern JODA_PART = Pattern.compile("(?s)'[^']+'|([a-zA-Z])\\1*|.");

    private TrinoPatterns() {}

    /** In Trino only a line feed ends a line, case and word boundaries follow Unicode, and no match splits a character. */
    static String regularExpression(String pattern) {
        Matcher part = UNSURE.matcher(pattern.startsWith("(?i)") ? pattern.substring(4) : pattern);
        while (part.find()) {
            if (part.group(1) != null) {
                throw Terms.unsupported(part.group(1) + " in a regular expression");
            }
        }
        try {
            boolean matchesNothing =
                    Pattern.compile(pattern).matcher("").find() || pattern.contains("\\B") || pattern.contains("(?");
            String translated =
                    ESCAPE.matcher(pattern).replaceAll(escape -> escape.group(1) == null ? "$0" : "(?U:$0)");
            return Pattern.compile(
                            "(?du)" + (matchesNothing ? "(?![\\x{DC00}-\\x{DFFF}])(?:" + translated + ")" : translated))
                    .pattern();
        } catch (PatternSyntaxException e) {
            throw new FreshetException(ErrorCode.INVALID_VALUE, "invalid regular expression: " + e.getDescription(), e);
        }
    }

    static String mysqlFormat(String format) {
        StringBuilder result = new StringBuilder();
        StringBuilder fixed = new StringBuilder();
        for (int at = 0; at < format.length(); at++) {
            if (format.charAt(at) != '%' || format.startsWith("%%", at)) {
                fixed.append(format.charAt(at));
                at += format.charAt(at) == '%' ? 1 : 0;
                continue;
            }
            String letter = format.substring(++at, Math.min(format.length(), at + 1));
            if (!MYSQL.containsKey(letter)) {
                throw Terms.unsupported("%" + letter + " in a date format");
            }
            result.append(quoted(fixed.toString()))
                    .append('[')
                    .append(requireNonNull(MYSQL.get(letter)).replace('_', ' '))
                    .append(']');
            fixed.setLength(0);
        }
        return result + quoted(fixed.toString());
    }

    /** A format of date_parse, with one spelling for each part that it reads. */
    static String parsingFormat(String format) {
        String plain = format.replace("%T", "%H:%i:%s")
                .replace("%S", "%s")
                .replace("%c", "%m")
                .replace("%e", "%d")
                .replace("%k", "%H");
        Set<String> unread = new HashSet<>(List.of("%Y", "%m", "%d", "%H", "%i", "%s", "%f"));
        Matcher part = Pattern.compile("(?s)%.?").matcher(plain);
        while (part.find()) {
            if (!unread.remove(part.group())) {
                throw Terms.unsupported(part.group() + " in this format of date_parse");
            }
        }
        return plain;
    }

    /** A format of parse_datetime as one of date_parse. */
    static String jodaAsMysql(String format) {
        return JODA_PART.matcher(format).replaceAll(part -> {
            String text = part.group(1) != null
                    ? JODA_PARSED.get(part.group())
                    : part.group().replace("'", "");
            if (text == null || text.isEmpty() || format.contains("''") || format.contains("%")) {
                throw Terms.unsupported(part.group() + " in this format of parse_datetime");
            }
            return Matcher.quoteReplacement(text);
        });
    }

    /** The letters that mean the same to Joda-Time, to Spark and to {@code java.time}. */
    static String letterFormat(String format) {
        StringBuilder result = new StringBuilder();
        Matcher part = JODA_PART.matcher(format);
        while (part.find()) {
            String text = part.group();
            if (text.equals("'") || format.contains("''") || (part.group(1) != null && !JODA.contains(text))) {
                throw Terms.unsupported(text + " in a date format");
            }
            boolean letters = part.group(1) != null;
            result.append('[')
                    .append(letters ? text.replaceAll("[yY]", "u") : text.startsWith("'") ? text : quoted(text))
                    .append(']');
        }
        return result.toString();
    }

    private static String quoted(String text) {
        return text.replace("'", "").isEmpty() ? text.replace("'", "''") : "'" + text.replace("'", "''") + "'";
    }

    private static ImmutableMap<String, String> pairs(String text) {
        return ImmutableMap.copyOf(Splitter.on(' ').withKeyValueSeparator('=').split(text));
    }
}
