package io.freshet.runtime.session;

import com.google.common.primitives.Longs;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Type;
import io.freshet.runtime.Parameter;
import io.freshet.sql.parser.ScriptStatement;
import io.freshet.sql.parser.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A statement's tokens with its parameters spelled out, either as their values or as typed placeholders. */
final class Spelled {
    private static final Set<String> COUNTS = Set.of("limit", "offset", "first", "next", "fetch");
    private static final Set<String> COMPARISONS = Set.of("=", "<", "<=", ">", ">=");
    private static final int MOST_PARAMETERS = 65_535;

    private Spelled() {}

    /** The statement as it would be written with these values. */
    static Tokens withValues(String text, List<Parameter> parameters) {
        Tokens tokens = new Tokens(text);
        long length = 0;
        for (int index = 0; index < tokens.size() && !parameters.isEmpty(); index++) {
            if (tokens.parameter(index) > 0) {
                Parameter parameter = parameterAt(tokens, index, parameters);
                String value = parameter.text();
                length += value == null ? 0 : value.length();
                if (length > ScriptStatement.MAX_BYTES) {
                    throw new FreshetException(
                            ErrorCode.LIMIT_EXCEEDED,
                            "with its parameters' values, the statement exceeds the limit of %d MiB"
                                    .formatted(ScriptStatement.MAX_BYTES >> 20));
                }
                tokens.replace(
                        index,
                        1,
                        isCount(tokens, index) && value != null && value.matches("\\d+")
                                ? value
                                : cast(value == null ? "NULL" : Tokens.quote(value), parameter.type()));
            }
        }
        return tokens;
    }

    /** The statement with a cast on each parameter that has a type. A row count, which must be a literal, is 0. */
    static Tokens withTypes(String text, List<@Nullable Type> types) {
        Tokens tokens = new Tokens(text);
        for (int index = 0; index < tokens.size(); index++) {
            int number = tokens.parameter(index);
            if (number > 0) {
                tokens.replace(
                        index,
                        1,
                        isCount(tokens, index)
                                ? "0"
                                : cast(tokens.value(index), number <= types.size() ? types.get(number - 1) : null));
            }
        }
        return tokens;
    }

    /** The declared types, and BIGINT for a row count, with an entry for every parameter that the statement names. */
    static List<@Nullable Type> declaredTypes(String text, List<@Nullable Type> declared) {
        Tokens tokens = new Tokens(text);
        List<@Nullable Type> types = new ArrayList<>(declared);
        // In a CREATE they are the parameters of a function.
        for (int index = 0; index < tokens.size() && !tokens.at(0, "create"); index++) {
            int number = tokens.parameter(index);
            if (number > MOST_PARAMETERS) {
                throw missing(tokens, index);
            }
            while (types.size() < number) {
                types.add(null);
            }
            if (number > 0 && isCount(tokens, index) && types.get(number - 1) == null) {
                types.set(number - 1, Type.BIGINT);
            }
        }
        return types;
    }

    /**
     * What queries that differ only in the values they compare have in common. Each such literal becomes a further parameter.
     *
     * @param parameters has the values added to it
     * @return nothing if the statement is no SELECT, or if its plan depends on a parameter's value
     */
    static Optional<String> generalize(String text, List<Parameter> parameters) {
        Tokens tokens = new Tokens(text);
        if (!tokens.at(0, "select")) {
            return Optional.empty();
        }
        int given = parameters.size();
        for (int index = 1; index < tokens.size(); index++) {
            Tokens.Sort sort = tokens.sort(index);
            if (sort == Tokens.Sort.PARAMETER) {
                if (isCount(tokens, index) || tokens.parameter(index) < 1 || tokens.parameter(index) > given) {
                    return Optional.empty();
                }
            } else if (tokens.sort(index - 1) == Tokens.Sort.SYMBOL && COMPARISONS.contains(tokens.value(index - 1))) {
                Long number = sort == Tokens.Sort.INTEGER ? Longs.tryParse(tokens.value(index)) : null;
                if (number != null || sort == Tokens.Sort.STRING) {
                    Type type = number == null ? null : number <= Integer.MAX_VALUE ? Type.INTEGER : Type.BIGINT;
                    parameters.add(new Parameter(type, tokens.value(index)));
                    tokens.replace(index, 1, "$" + parameters.size());
                }
            }
        }
        return Optional.of(tokens.text());
    }

    private static Parameter parameterAt(Tokens tokens, int index, List<Parameter> parameters) {
        if (tokens.parameter(index) > parameters.size()) {
            throw missing(tokens, index);
        }
        return parameters.get(tokens.parameter(index) - 1);
    }

    private static FreshetException missing(Tokens tokens, int index) {
        return new FreshetException(ErrorCode.INVALID_STATEMENT, "there is no parameter " + tokens.value(index));
    }

    private static boolean isCount(Tokens tokens, int index) {
        return tokens.sort(index - 1) == Tokens.Sort.WORD && COUNTS.contains(tokens.value(index - 1));
    }

    private static String cast(String value, @Nullable Type type) {
        return type == null ? value : "(" + value + "::" + type + ")";
    }
}
