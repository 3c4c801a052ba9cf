package io.freshet.sql.parser;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Decodes the backslash escapes of a string in Spark's dialect. */
final class SparkString {
    private static final Pattern ESCAPE =
            Pattern.compile("(?s)\\\\(?:u(\\p{XDigit}{4})|U(00\\p{XDigit}{6})|([01][0-7]{2})|(.))");

    private SparkString() {}

    /** The string's content; absent if its escapes do not spell valid text. */
    static Optional<String> decode(String body) {
        try {
            String content = ESCAPE.matcher(body).replaceAll(escape -> Matcher.quoteReplacement(meaning(escape)));
            return Optional.of(content).filter(UTF_8.newEncoder()::canEncode);
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static String meaning(MatchResult escape) {
        for (int group = 1; group <= 3; group++) {
            if (escape.group(group) != null) {
                return Character.toString(Integer.parseInt(escape.group(group), group == 3 ? 8 : 16));
            }
        }
        return switch (escape.group(4)) {
            case "0" -> "\0";
            case "b" -> "\b";
            case "n" -> "\n";
            case "r" -> "\r";
            case "t" -> "\t";
            case "Z" -> "\032";
            case "%", "_" -> escape.group();
            default -> escape.group(4);
        };
    }
}
