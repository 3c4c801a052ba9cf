package io.freshet.sql.statement;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.Optional;

/** {@code SECRET name} as an option's value. It is carried as text that starts with NUL, which no other value may hold. */
public final class SecretReference {
    private SecretReference() {}

    public static String to(Name secret) {
        return '\0' + secret.schemaOr("") + '\0' + secret.name();
    }

    /** The secret that a value names, if it names one. */
    public static Optional<Name> in(String value) {
        List<String> parts = Splitter.on('\0').limit(4).splitToList(value);
        return parts.size() == 3 && parts.get(0).isEmpty()
                ? Optional.of(new Name(parts.get(1).isEmpty() ? null : parts.get(1), parts.get(2)))
                : Optional.empty();
    }
}
