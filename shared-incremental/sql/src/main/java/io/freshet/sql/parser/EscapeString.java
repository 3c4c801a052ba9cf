package io.freshet.sql.parser;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import java.io.ByteArrayOutputStream;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Decodes the body of a string such as {@code E'a\tb'}. */
final class EscapeString {
    private static final Pattern ESCAPE = Pattern.compile(
            "''|\\\\(?:(?<octal>[0-7]{1,3})|x(?<hex>\\p{XDigit}{1,2})|(?<unicode>u\\p{XDigit}{4}|U\\p{XDigit}{8})|(?<other>.))",
            Pattern.DOTALL);

    private EscapeString() {}

    /** The text, unless an escape is cut short or the result is not valid Unicode. */
    static Optional<String> decode(String body) {
        StringBuilder text = new StringBuilder();
        // Octal and hexadecimal escapes are bytes of UTF-8, so a run of them is decoded together.
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Matcher escape = ESCAPE.matcher(body);
        int done = 0;
        while (escape.find()) {
            boolean isByte = escape.group("octal") != null || escape.group("hex") != null;
            if ((!isByte || escape.start() > done) && !flush(bytes, text)) {
                return Optional.empty();
            }
            text.append(body, done, escape.start());
            done = escape.end();
            if (isByte) {
                bytes.write(
                        escape.group("hex") != null
                                ? Integer.parseInt(escape.group("hex"), 16)
                                : Integer.parseInt(escape.group("octal"), 8));
            } else if (Character.isValidCodePoint(codePoint(escape))) {
                text.appendCodePoint(codePoint(escape));
            } else {
                return Optional.empty();
            }
        }
        boolean valid = flush(bytes, text) && UTF_8.newEncoder().canEncode(text.append(body, done, body.length()));
        return valid ? Optional.of(text.toString()) : Optional.empty();
    }

    private static int codePoint(Matcher escape) {
        if (escape.group("unicode") != null) {
            return Integer.parseUnsignedInt(escape.group("unicode").substring(1), 16);
        }
        int letter =
                escape.group("other") == null ? '\'' : escape.group("other").codePointAt(0);
        return switch (letter) {
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'u', 'U' -> -1;
            default -> letter;
        };
    }

    private static boolean flush(ByteArrayOutputStream bytes, StringBuilder text) {
        boolean valid = Utf8.isWellFormed(bytes.toByteArray());
        text.append(bytes.toString(UTF_8));
        bytes.reset();
        return valid;
    }
}
