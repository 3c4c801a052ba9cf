package io.freshet.runtime.session;

import com.google.common.base.Ascii;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.sql.Dialect;
import io.freshet.sql.parser.DefinitionText;
import java.util.Map;

/** Keeps the values of secret options out of the statements that are stored and shown. */
final class Secrets {
    private static final String HIDDEN = "[hidden]";

    private Secrets() {}

    static boolean isSecret(String option, String value) {
        return CatalogSpec.SECRET_OPTION_NAMES.contains(option)
                || option.contains("password")
                || option.contains("secret")
                || option.endsWith("key.pem")
                || Ascii.toLowerCase(value).contains("password=")
                || value.matches("(?s)[\\w:+]+://[^/]*:[^/]*@.*");
    }

    /** What a statement shows for an option. */
    static String shown(String option, String value) {
        return isSecret(option, value) ? HIDDEN : value;
    }

    /** A statement with these options, as it may be shown. */
    static String hide(String statement, Dialect dialect, Map<String, String> options) {
        DefinitionText text = new DefinitionText(statement, dialect);
        for (Map.Entry<String, String> option : options.entrySet()) {
            String name = option.getKey();
            String value = option.getValue();
            if (!isSecret(name, value)) {
                continue;
            }
            String literal = "'" + value.replace("'", "''") + "'";
            if (text.hasOption(name)) {
                text = text.withOption(name, HIDDEN);
            } else if (text.text().contains(literal)) {
                // A host's own statement may spell the option in another way.
                text = new DefinitionText(text.text().replace(literal, "'" + HIDDEN + "'"), dialect);
            } else {
                return "-- The statement is not shown, as it holds a secret.";
            }
        }
        return text.text();
    }
}
