package io.freshet.runtime.secret;

import io.freshet.engine.Json;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The text that stands for a password wherever a definition would hold one, in memory and in storage. Only a {@link Vault}
 * can turn it into the password. Each part starts with NUL:
 *
 * <ul>
 *   <li>{@code secret ID}, if it comes from a named secret, and then either
 *   <li>{@code aes KEY_ID BASE64}, or
 *   <li>{@code env VARIABLE}.
 * </ul>
 */
public final class Sealed {
    private static final String SECRET = "\0secret ";
    private static final String ENCRYPTED = "\0aes ";
    private static final String VARIABLE = "\0env ";

    /** What the second form holds. */
    record Encrypted(String keyId, String base64) {
        String text() {
            return ENCRYPTED + keyId + " " + base64;
        }
    }

    private Sealed() {}

    public static boolean is(String value) {
        return value.startsWith("\0");
    }

    /** A named secret's sealed value, as the definitions that use it hold it. */
    public static String fromSecret(String secretId, String sealed) {
        return SECRET + secretId + sealed;
    }

    public static Optional<String> secretId(String value) {
        return value.startsWith(SECRET)
                ? Optional.of(value.substring(SECRET.length(), value.lastIndexOf('\0')))
                : Optional.empty();
    }

    /** A record with a named secret's new value wherever it held the old one. */
    public static <T> T renewed(T record, Class<T> type, String secretId, String sealed) {
        String opening = Json.write(fromSecret(secretId, "\0"));
        Matcher uses = Pattern.compile(Pattern.quote(opening.substring(0, opening.length() - 1)) + "[^\"]*\"")
                .matcher(Json.write(record));
        return uses.find()
                ? Json.read(uses.replaceAll(Matcher.quoteReplacement(Json.write(fromSecret(secretId, sealed)))), type)
                : record;
    }

    static String ofVariable(String name) {
        return VARIABLE + name;
    }

    static Optional<String> variable(String value) {
        return lastPart(value, VARIABLE);
    }

    static Optional<Encrypted> encrypted(String value) {
        return lastPart(value, ENCRYPTED)
                .map(part ->
                        new Encrypted(part.substring(0, part.indexOf(' ')), part.substring(part.indexOf(' ') + 1)));
    }

    private static Optional<String> lastPart(String value, String label) {
        int start = value.lastIndexOf('\0');
        return value.startsWith(label, start) ? Optional.of(value.substring(start + label.length())) : Optional.empty();
    }
}
