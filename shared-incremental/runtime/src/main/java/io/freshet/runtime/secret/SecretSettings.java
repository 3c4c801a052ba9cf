package io.freshet.runtime.secret;

import com.google.common.base.Splitter;
import io.freshet.engine.Options;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the operator says about secrets.
 *
 * @param keyFile absent for the default place
 * @param variables the environment variables that a secret may name; one that ends in {@code *} is a prefix
 */
public record SecretSettings(@Nullable Path keyFile, List<String> variables) {
    static final String KEY_FILE = "secret.key.file";
    static final String VARIABLES = "secret.variables";
    static final String KEY_VARIABLE = "FRESHET_SECRET_KEY";
    static final String VARIABLE_NAME = "[A-Za-z_][A-Za-z0-9_]*";
    public static final Set<String> NAMES = Set.of(KEY_FILE, VARIABLES);

    public static SecretSettings of(Path home, Options options) {
        List<String> variables = Splitter.on(',')
                .trimResults()
                .omitEmptyStrings()
                .splitToList(options.get(VARIABLES).orElse(""));
        if (!variables.stream().allMatch(name -> name.matches(VARIABLE_NAME + "\\*?"))) {
            throw options.invalid(
                    VARIABLES, "names of environment variables, or prefixes such as APP_*, separated by commas");
        }
        return new SecretSettings(options.get(KEY_FILE).map(home::resolve).orElse(null), variables);
    }

    boolean allows(String variable) {
        return !variable.equals(KEY_VARIABLE)
                && variables.stream()
                        .anyMatch(allowed -> allowed.endsWith("*")
                                ? variable.startsWith(allowed.substring(0, allowed.length() - 1))
                                : variable.equals(allowed));
    }
}
