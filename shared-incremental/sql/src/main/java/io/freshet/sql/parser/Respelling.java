package io.freshet.sql.parser;

import io.freshet.sql.Dialect;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** Turns the forms that only Trino or Spark has into tokens that the grammar reads with the same meaning. */
final class Respelling {
    /** PostgreSQL reserves these, and Trino leaves them without quotes when it writes a query back. */
    private static final Set<String> TRINO_NAMES = Set.of(
            "check",
            "collate",
            "default",
            "foreign",
            "isnull",
            "notnull",
            "overlaps",
            "placing",
            "primary",
            "references",
            "returning",
            "similar",
            "unique");

    private static final Set<String> TAKING_UNITS = Set.of("timestampadd", "timestampdiff");
    private static final Set<String> MAYBE_TAKING_UNITS = Set.of("dateadd", "datediff", "date_add", "date_diff");

    private final Lexer lexer;
    private final PostgresSymbols symbols;
    private final Dialect dialect;
    private final List<Lexeme> ahead = new ArrayList<>();
    private String previous = "";

    Respelling(ScriptStatement statement, Dialect dialect) {
        lexer = new Lexer(statement, dialect);
        symbols = new PostgresSymbols(lexer);
        this.dialect = dialect;
    }

    Lexeme next() {
        if (dialect == Dialect.POSTGRES) {
            return symbols.next();
        }
        Lexeme token = peek(0);
        if (token.word.equals("interval")) {
            joinInterval();
        } else if (token.kind == GrammarConstants.APPROX_NUMERIC_LITERAL) {
            typed("double", token.image, 1);
        } else if (token.kind == GrammarConstants.DECIMAL_NUMERIC_LITERAL && token.image.endsWith(".")) {
            typed("decimal", token.image, 1);
        } else if (token.kind == GrammarConstants.TYPED_LITERAL) {
            ahead.add(1, token.as(GrammarConstants.TEXT_LITERAL, token.spelling));
        } else if (token.word.equals("try_cast") && peek(1).kind == GrammarConstants.LPAREN) {
            become(GrammarConstants.POSTGRES_CAST, token.word);
        } else if (dialect.isSpark()) {
            inSpark(token);
        } else if (token.word.equals("values")) {
            become(GrammarConstants.VALUES, token.word);
        } else if (token.word.equals("on")
                && peek(1).word.equals("overflow")
                && peek(2).word.equals("error")) {
            // Trino adds this to LISTAGG, and it is what Freshet does anyway.
            ahead.subList(0, 3).clear();
            return next();
        } else if (TRINO_NAMES.contains(token.word)) {
            become(GrammarConstants.IDENTIFIER, token.word);
        }
        previous = token.word.isEmpty() ? token.image : token.word;
        return ahead.remove(0);
    }

    private void inSpark(Lexeme token) {
        boolean called = !token.word.isEmpty() && peek(1).kind == GrammarConstants.LPAREN;
        if (previous.equals(".")) {
            return;
        }
        switch (token.word) {
            case "array", "any", "some", "position" -> {
                if (called && isPlainCall(token.word)) {
                    become(GrammarConstants.IDENTIFIER, token.word);
                }
            }

            case "timestamp_ntz", "timestamp_ltz" -> {
                if (peek(1).kind == GrammarConstants.TEXT_LITERAL) {
                    become(GrammarConstants.TYPED_LITERAL, token.word);
                }
            }
            case "div", "rlike", "regexp" -> {
                if (isInfix()) {
                    become(GrammarConstants.OTHER_OPERATOR, token.word.equals("div") ? "div" : "rlike");
                }
            }
            case "not" -> {
                if (peek(1).word.equals("rlike") || peek(1).word.equals("regexp")) {
                    ahead.remove(1);
                    become(GrammarConstants.OTHER_OPERATOR, "not rlike");
                }
            }

            case "minus" -> {
                if (Set.of("select", "all", "distinct").contains(peek(1).word) || called) {
                    become(GrammarConstants.EXCEPT, "except");
                }
            }
            default -> {
                if (called && takesUnit(token.word)) {
                    ahead.set(2, peek(2).as(GrammarConstants.TEXT_LITERAL, peek(2).word));
                }
            }
        }
    }

    /** Whether the word stands between two operands, and is not a column or a function of that name. */
    private boolean isInfix() {
        Lexeme next = peek(1);
        boolean afterOperand =
                previous.matches("(?s).*[\\w)\\]]") && !Keywords.isReserved(previous) && !previous.equals("by");
        return (afterOperand
                        || previous.equals("end")
                        || previous.equals("null")
                        || previous.isEmpty()
                        || next.kind == GrammarConstants.TEXT_LITERAL)
                && next.kind != GrammarConstants.COMMA
                && next.kind != GrammarConstants.RPAREN
                && next.kind != GrammarConstants.EOF
                && !next.word.equals("from");
    }

    /** Whether a keyword before a parenthesis is the name of an ordinary function. */
    private boolean isPlainCall(String word) {
        return word.equals("position")
                ? hasCommaFrom(2)
                : word.equals("array") || !(previous.matches("[<>=!]+") || previous.endsWith("like"));
    }

    /** The functions that also take two arguments take a unit only as the first of three. */
    private boolean takesUnit(String function) {
        if (!(TAKING_UNITS.contains(function) || MAYBE_TAKING_UNITS.contains(function))
                || peek(2).word.isEmpty()
                || peek(3).kind != GrammarConstants.COMMA) {
            return false;
        }
        return hasCommaFrom(4);
    }

    /** Whether another argument follows the one that starts so far ahead. */
    private boolean hasCommaFrom(int start) {
        int depth = 0;
        for (int distance = start; depth >= 0 && peek(distance).kind != GrammarConstants.EOF; distance++) {
            int kind = peek(distance).kind;
            if (depth == 0 && kind == GrammarConstants.COMMA) {
                return true;
            }
            depth += kind == GrammarConstants.LPAREN ? 1 : kind == GrammarConstants.RPAREN ? -1 : 0;
        }
        return false;
    }

    /** {@code INTERVAL -'1' DAY} and {@code INTERVAL 1 DAY 2 HOURS} become {@code INTERVAL '…'}. */
    private void joinInterval() {
        StringJoiner text = new StringJoiner(" ");
        int length = 1;
        while (true) {
            boolean negative = peek(length).kind == GrammarConstants.MINUS;
            int at = length + (negative || peek(length).kind == GrammarConstants.PLUS ? 1 : 0);
            Lexeme amount = peek(at);
            boolean isAmount = amount.kind == GrammarConstants.TEXT_LITERAL
                    || amount.kind == GrammarConstants.UNSIGNED_INTEGER_LITERAL
                    || amount.kind == GrammarConstants.DECIMAL_NUMERIC_LITERAL;
            if (!isAmount || !peek(at + 1).word.matches("(year|month|week|day|hour|minute|(milli|micro)?second)s?")) {
                break;
            }
            text.add(((negative ? "-" : "") + amount.image.strip()).replace("--", ""))
                    .add(peek(at + 1).word);
            length = at + 2;
        }
        if (length > 1) {
            if (peek(length).word.equals("to")) {
                throw Errors.unsupported(peek(length).position(), "an interval with a range of fields");
            }
            typed("interval", text.toString(), length);
        }
    }

    /** Puts a typed literal in the place of some tokens. */
    private void typed(String type, String text, int replaced) {
        Lexeme first = peek(0);
        ahead.subList(0, replaced).clear();
        ahead.addAll(
                0,
                List.of(first.as(GrammarConstants.TYPED_LITERAL, type), first.as(GrammarConstants.TEXT_LITERAL, text)));
    }

    private void become(int kind, String image) {
        ahead.set(0, peek(0).as(kind, image));
    }

    private Lexeme peek(int distance) {
        while (ahead.size() <= distance) {
            ahead.add(lexer.next());
        }
        return ahead.get(distance);
    }
}
