package io.freshet.sql.parser;

import io.freshet.sql.parser.generated.GrammarConstants;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;

/**
 * Settles the shell's symbols that depend on their neighbours. Two {@code >} in a row are a shift unless they close types,
 * and a slice such as {@code a[:2]} gets the bound that it leaves out.
 */
final class PostgresSymbols {
    private static final Set<String> GENERIC_TYPES = Set.of("struct", "array", "map");

    private final Lexer lexer;
    private final Deque<Lexeme> ahead = new ArrayDeque<>();
    private int openTypes;

    PostgresSymbols(Lexer lexer) {
        this.lexer = lexer;
    }

    Lexeme next() {
        Lexeme token = ahead.isEmpty() ? lexer.next() : ahead.pop();
        if (GENERIC_TYPES.contains(token.word) && peek().kind == GrammarConstants.LT) {
            openTypes++;
        } else if (token.kind == GrammarConstants.GT && openTypes > 0) {
            openTypes--;
        } else if (token.kind == GrammarConstants.GT
                && peek().kind == GrammarConstants.GT
                && peek().beginColumn == token.beginColumn + 1) {
            ahead.pop();
            return token.as(GrammarConstants.OTHER_OPERATOR, ">>");
        } else if (token.kind == GrammarConstants.LBRACKET && isColon(peek())) {
            ahead.push(token.as(GrammarConstants.UNSIGNED_INTEGER_LITERAL, "1"));
        } else if (isColon(token) && peek().kind == GrammarConstants.RBRACKET) {
            ahead.push(token.as(GrammarConstants.UNSIGNED_INTEGER_LITERAL, String.valueOf(Integer.MAX_VALUE)));
        }
        return token;
    }

    private Lexeme peek() {
        if (ahead.isEmpty()) {
            ahead.push(lexer.next());
        }
        return ahead.element();
    }

    private static boolean isColon(Lexeme token) {
        return token.kind == GrammarConstants.OTHER_OPERATOR && token.image.equals(":");
    }
}
