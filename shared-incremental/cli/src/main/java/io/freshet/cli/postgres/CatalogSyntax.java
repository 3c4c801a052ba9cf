package io.freshet.cli.postgres;

import static java.util.Objects.requireNonNull;

import io.freshet.sql.parser.Tokens;
import java.util.Map;
import java.util.Set;

/** Respells, token by token, the forms that only queries of PostgreSQL's catalog use, into what {@link SystemCatalog} defines. */
final class CatalogSyntax {
    private static final Set<String> BARE_FUNCTIONS =
            Set.of("current_user", "session_user", "user", "current_role", "current_schema", "current_catalog");
    private static final Set<String> REFERENCE_TYPES = Set.of("regclass", "regtype", "regnamespace", "regproc");
    private static final Map<String, String> PLAIN_TYPES =
            Map.of("oid", "bigint", "name", "varchar", "char", "varchar");
    /** Functions in FROM whose rows here do not depend on their arguments, so that a view stands for each. */
    private static final Set<String> TABLE_FUNCTIONS =
            Set.of("pg_get_keywords", "pg_options_to_table", "pg_partition_ancestors");

    private final Tokens tokens;

    private CatalogSyntax(Tokens tokens) {
        this.tokens = tokens;
    }

    static boolean isUsedBy(Tokens tokens) {
        for (int index = 0; index < tokens.size(); index++) {
            if (isName(tokens, index)) {
                String name = tokens.value(index);
                if (name.startsWith("pg_")
                        || name.equals(SystemCatalog.INFORMATION_SCHEMA)
                        || isBareFunction(tokens, index)
                        || (tokens.at(index - 1, "::")
                                && (REFERENCE_TYPES.contains(name) || PLAIN_TYPES.containsKey(name)))
                        || (tokens.at(index + 1, "(") && SystemCatalog.hasFunction(name))) {
                    return true;
                }
            }
        }
        return false;
    }

    static Tokens respell(String text) {
        CatalogSyntax syntax = new CatalogSyntax(new Tokens(text));
        int index = 0;
        while (index < syntax.tokens.size()) {
            index = syntax.respellAt(index);
        }
        return syntax.tokens;
    }

    /** Respells the form that starts at a token, and returns where the next may start. */
    private int respellAt(int index) {
        int name = unqualified(index);
        if (tokens.at(index, "operator", "(", "pg_catalog", ".")) {
            return replace(index, index + 6, tokens.value(index + 4));
        }
        if (tokens.at(index, "collate") && Set.of("default", "C").contains(tokens.value(unqualified(index + 1)))) {
            return replace(index, unqualified(index + 1) + 1, "");
        }
        if (tokens.at(index, "::")) {
            return cast(index, unqualified(index + 1));
        }
        if (tokens.at(index, SystemCatalog.INFORMATION_SCHEMA, ".", "_pg_expandarray", "(")) {
            tokens.replace(closing(index + 3), 1, "))");
            return replace(index, index + 3, "unnest(_pg_expandarray");
        }
        if (tokens.at(name + 1, "(") && TABLE_FUNCTIONS.contains(tokens.value(name))) {
            return replace(index, closing(name + 1) + 1, tokens.value(name));
        }
        if (isBareFunction(tokens, name)) {
            return replace(index, name + 1, '"' + tokens.value(name) + (tokens.at(name + 1, "(") ? "\"" : "\"()"));
        }
        return name > index && (tokens.at(name + 1, "(") || tokens.at(index - 1, "as"))
                ? replace(index, name, "")
                : index + 1;
    }

    private int cast(int operator, int type) {
        String name = tokens.value(type);
        if (!REFERENCE_TYPES.contains(name)) {
            boolean plain = PLAIN_TYPES.containsKey(name) && !tokens.at(type, "char");
            return plain
                    ? replace(operator + 1, type + 1, requireNonNull(PLAIN_TYPES.get(name)))
                    : type > operator + 1 ? replace(operator + 1, type, "") : type;
        }
        int last = operator - 1;
        if (tokens.sort(last) == Tokens.Sort.STRING) {
            return replace(last, type + 1, "to_" + name + "(" + Tokens.quote(tokens.value(last)) + ")");
        }
        if (!isName(tokens, last) || tokens.at(last - 1, "::")) {
            return type + 1;
        }
        int first = tokens.at(last - 1, ".") ? last - 2 : last;
        String column = (first < last ? quoted(first) + "." : "") + quoted(last);
        return replace(first, type + 1, name + "(" + column + ")");
    }

    private String quoted(int index) {
        return '"' + tokens.value(index).replace("\"", "\"\"") + '"';
    }

    private int replace(int start, int end, String sql) {
        int stop = Math.min(end, tokens.size());
        tokens.replace(start, stop - start, sql);
        return stop;
    }

    private int unqualified(int index) {
        return tokens.at(index, SystemCatalog.SCHEMA, ".") ? index + 2 : index;
    }

    /** The parenthesis that closes this one, or else the last token. */
    private int closing(int opening) {
        int depth = 0;
        for (int index = opening; index < tokens.size(); index++) {
            depth += tokens.at(index, "(") ? 1 : tokens.at(index, ")") ? -1 : 0;
            if (depth == 0) {
                return index;
            }
        }
        return tokens.size() - 1;
    }

    private static boolean isName(Tokens tokens, int index) {
        return tokens.sort(index) == Tokens.Sort.WORD || tokens.sort(index) == Tokens.Sort.NAME;
    }

    private static boolean isBareFunction(Tokens tokens, int index) {
        return tokens.sort(index) == Tokens.Sort.WORD
                && BARE_FUNCTIONS.contains(tokens.value(index))
                && !tokens.at(index - 1, "as")
                && (!tokens.at(index - 1, ".") || tokens.at(index - 2, SystemCatalog.SCHEMA));
    }
}
