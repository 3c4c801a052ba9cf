package io.freshet.sql.parser;

import io.freshet.engine.ErrorCode;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.statement.RowFormat;
import io.freshet.sql.statement.SecretReference;
import io.freshet.sql.syntax.Errors;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Reads options and settings. No word is reserved in them. */
final class OptionReader {
    private final Input input;

    OptionReader(Input input) {
        this.input = input;
    }

    /** A WITH clause, or no options if none comes next. */
    Map<String, String> withClause() {
        return input.accept("with") ? list() : Map.of();
    }

    /** FORMAT and ENCODE, if they come next. */
    @Nullable
    RowFormat rowFormat() {
        if (!input.accept("format")) {
            return null;
        }
        String format = word("a format such as PLAIN");
        input.expect("encode");
        String encoding = word("an encoding such as JSON");
        Map<String, String> options = input.at(GrammarConstants.LPAREN) ? list() : Map.of();
        if (!input.accept("key", "encode")) {
            return new RowFormat(format, encoding, options);
        }
        String keyEncoding = word("an encoding such as TEXT");
        return new RowFormat(
                format, encoding, options, keyEncoding, input.at(GrammarConstants.LPAREN) ? list() : Map.of());
    }

    /** Words joined by dots. */
    String name() {
        StringJoiner name = new StringJoiner(".");
        do {
            name.add(input.at(GrammarConstants.IDENTIFIER) ? input.take().image : word("a name"));
        } while (input.accept(GrammarConstants.DOT));
        return name.toString();
    }

    /** A string, a number or a name. */
    String value() {
        if (input.at(GrammarConstants.TEXT_LITERAL)) {
            return input.take().image;
        }
        if (input.at(GrammarConstants.IDENTIFIER) || !input.peek().word.isEmpty()) {
            return name();
        }
        String sign = input.accept(GrammarConstants.MINUS) ? "-" : "";
        if (input.at(GrammarConstants.UNSIGNED_INTEGER_LITERAL)
                || input.at(GrammarConstants.DECIMAL_NUMERIC_LITERAL)
                || input.at(GrammarConstants.APPROX_NUMERIC_LITERAL)) {
            return sign + input.take().image;
        }
        throw input.expected("a value");
    }

    /** A value, or {@code SECRET name} as a {@link SecretReference}. */
    String valueOrSecret() {
        Lexeme next = input.peek(1);
        if ((next.kind == GrammarConstants.IDENTIFIER || !next.word.isEmpty()) && input.accept("secret")) {
            String reference = SecretReference.to(input.name());
            input.refuse("a secret AS FILE", "as", "file");
            input.accept("as", "text");
            return reference;
        }
        return value();
    }

    /** AS and a string. */
    String secretValue() {
        input.expect("as");
        if (!input.at(GrammarConstants.TEXT_LITERAL)) {
            throw Errors.at(
                    input.peek().position(),
                    ErrorCode.SYNTAX,
                    "syntax error; expected the secret's value in single quotes");
        }
        return input.take().image;
    }

    /** Options in parentheses. */
    Map<String, String> list() {
        Map<String, String> options = new LinkedHashMap<>();
        input.expect(GrammarConstants.LPAREN);
        while (!input.accept(GrammarConstants.RPAREN)) {
            Lexeme start = input.peek();
            String name = input.at(GrammarConstants.TEXT_LITERAL) ? input.take().image : name();
            input.expect(GrammarConstants.EQ);
            if (options.put(name, valueOrSecret()) != null) {
                throw Errors.at(
                        start.position(), ErrorCode.INVALID_OPTION, "option \"" + name + "\" is given more than once");
            }
            if (!input.accept(GrammarConstants.COMMA) && !input.at(GrammarConstants.RPAREN)) {
                throw input.expected("\",\" or \")\"");
            }
        }
        return Collections.unmodifiableMap(options);
    }

    String word(String what) {
        if (input.peek().word.isEmpty()) {
            throw input.expected(what);
        }
        return input.take().word;
    }
}
