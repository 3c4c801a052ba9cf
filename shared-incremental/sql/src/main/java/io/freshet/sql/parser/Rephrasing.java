package io.freshet.sql.parser;

import static io.freshet.sql.parser.generated.GrammarConstants.COMMA;
import static io.freshet.sql.parser.generated.GrammarConstants.EOF;
import static io.freshet.sql.parser.generated.GrammarConstants.IDENTIFIER;
import static io.freshet.sql.parser.generated.GrammarConstants.LPAREN;
import static io.freshet.sql.parser.generated.GrammarConstants.RPAREN;
import static io.freshet.sql.parser.generated.GrammarConstants.UNSIGNED_INTEGER_LITERAL;

import io.freshet.engine.ErrorCode;
import io.freshet.sql.Dialect;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Mark;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/** Rephrases the clauses of a query that Calcite's grammar lacks as ones that it has, with a {@link Mark} if need be. */
final class Rephrasing {
    private static final Set<String> QUERY_WORDS = Set.of("select", "table", "union", "intersect", "except");
    private static final Set<String> NOT_CALLS = Set.of("over", "exists", "by");

    /** What one pair of parentheses holds. */
    private static final class Level {
        boolean isCall;
        boolean isDistinctOn;
        boolean isLateralView;
        boolean isOrdered;
    }

    private final Respelling source;
    private final boolean spark;
    private final List<Lexeme> ahead = new ArrayList<>();
    private final Deque<Level> enclosing = new ArrayDeque<>();
    private Level level = new Level();
    private Lexeme previous = new Lexeme(EOF, "", false, 1, 1);
    private boolean awaitsLateralView;

    Rephrasing(ScriptStatement statement, Dialect dialect) {
        source = new Respelling(statement, dialect);
        spark = dialect.isSpark();
    }

    Lexeme next() {
        if (previous.kind != GrammarConstants.DOT && !previous.word.equals("as")) {
            rephrase();
        }
        Lexeme token = peek(0);
        if (token.kind == LPAREN) {
            open();
        } else if (token.kind == RPAREN) {
            close();
        } else if (QUERY_WORDS.contains(token.word) || (token.word.equals("values") && peek(1).kind == LPAREN)) {
            level.isCall = false;
        }
        previous = ahead.remove(0);
        return previous;
    }

    private void rephrase() {
        switch (peek(0).word) {
            case "distinct" -> {
                if (previous.word.equals("select") && at(1, "on") && peek(2).kind == LPAREN) {
                    replace(0, 2, mark(Mark.DISTINCT_ON));
                }
            }
            case "order" -> {
                if (level.isCall && at(1, "by")) {
                    replace(0, 0, symbol(RPAREN), word("within"), word("group"), symbol(LPAREN));
                }
                level.isOrdered = true;
            }
            case "ignore", "respect" -> {
                if (level.isCall && at(1, "nulls") && peek(2).kind == RPAREN) {
                    ahead.add(0, ahead.remove(2));
                }
            }
            case "exists" -> {
                if (peek(1).kind == LPAREN && at(2, "select") && at(3, "from")) {
                    replace(3, 0, peek(3).as(UNSIGNED_INTEGER_LITERAL, "1"));
                }
            }
            case "union", "intersect", "except" -> corresponding(at(1, "all") || at(1, "distinct") ? 2 : 1);
            case "limit" -> {
                if (at(1, "null")) {
                    replace(1, 1, word("all"));
                }
            }
            case "offset" -> {
                if (peek(1).kind == UNSIGNED_INTEGER_LITERAL) {
                    fetch(at(2, "row") || at(2, "rows") ? 3 : 2);
                }
            }
            case "fetch" -> fetch(0);
            case "lateral" -> lateral();
            case "left", "semi", "anti" -> semiJoin(at(0, "left") ? 1 : 0);
            default -> {}
        }
        if (peek(0).kind == RPAREN && level.isCall && at(1, "with") && at(2, "ordinality")) {
            replace(0, 3, symbol(COMMA), mark(Mark.WITH_ORDINALITY), peek(0));
        }
    }

    /** {@code UNION CORRESPONDING BY (a, b)} becomes {@code UNION VALUES (mark, a, b) UNION}. */
    private void corresponding(int start) {
        if (!at(start, "corresponding")) {
            return;
        }
        boolean listed = at(start + 1, "by") && peek(start + 2).kind == LPAREN;
        replace(
                start,
                listed ? 3 : 1,
                word("values"),
                symbol(LPAREN),
                mark(Mark.CORRESPONDING),
                symbol(listed ? COMMA : RPAREN));
        int end = start + 3;
        while (peek(end).kind == COMMA && peek(end + 1).kind == IDENTIFIER) {
            end += 2;
        }
        if (peek(end).kind != RPAREN) {
            throw Errors.at(peek(end).position(), ErrorCode.SYNTAX, "CORRESPONDING BY takes a list of names");
        }
        for (int index = 0; index < start; index++) {
            replace(end + 1 + index, 0, word(peek(index).word));
        }
    }

    private void fetch(int start) {
        if (!at(start, "fetch") || !(at(start + 1, "first") || at(start + 1, "next"))) {
            return;
        }
        if (at(start + 2, "row") || at(start + 2, "rows")) {
            replace(start + 2, 0, peek(0).as(UNSIGNED_INTEGER_LITERAL, "1"));
        }
        if (peek(start + 2).kind == UNSIGNED_INTEGER_LITERAL && at(start + 4, "with") && at(start + 5, "ties")) {
            if (!level.isOrdered) {
                throw Errors.at(peek(start + 4).position(), ErrorCode.SYNTAX, "WITH TIES needs an ORDER BY");
            }
            replace(start + 4, 2, word("only"));
            replace(0, 0, symbol(COMMA), mark(Mark.WITH_TIES));
        }
    }

    /** A table function is lateral anyway. Spark's LATERAL VIEW is a cross join with one. */
    private void lateral() {
        if (spark && at(1, "view")) {
            boolean outer = at(2, "outer");
            String function = peek(outer ? 3 : 2).word;
            String suffix = outer && !function.endsWith("_outer") ? "_outer" : "";
            replace(0, outer ? 4 : 3, word("cross"), word("join"), word(function + suffix));
            awaitsLateralView = true;
        } else if (isName(peek(1)) && peek(2).kind == LPAREN) {
            ahead.remove(0);
        }
    }

    private void semiJoin(int start) {
        if (spark && (at(start, "semi") || at(start, "anti")) && at(start + 1, "join")) {
            int kind = at(start, "semi") ? GrammarConstants.SEMI_JOIN : GrammarConstants.ANTI_JOIN;
            replace(0, start + 1, peek(0).as(kind, peek(start).word));
        }
    }

    private void open() {
        enclosing.push(level);
        level = new Level();
        level.isDistinctOn = previous.image.equals(Mark.DISTINCT_ON.spelling());
        level.isCall = isName(previous) && !NOT_CALLS.contains(previous.word);
        level.isLateralView = awaitsLateralView;
        awaitsLateralView = false;
    }

    private void close() {
        if (level.isDistinctOn) {
            replace(1, 0, symbol(COMMA));
        } else if (level.isLateralView) {
            lateralViewNames();
        }
        level = enclosing.isEmpty() ? level : enclosing.pop();
    }

    /** {@code [t] [AS] a, b} becomes {@code t (a, b)}. */
    private void lateralViewNames() {
        if (at(1, "as")) {
            replace(1, 0, word("view_" + peek(0).beginLine + "_" + peek(0).beginColumn));
        }
        if (isName(peek(1)) && (at(2, "as") || isName(peek(2)))) {
            replace(2, at(2, "as") ? 1 : 0, symbol(LPAREN));
            int end = 4;
            while (peek(end).kind == COMMA) {
                end += 2;
            }
            replace(end, 0, symbol(RPAREN));
        }
    }

    private static boolean isName(Lexeme token) {
        return token.kind == IDENTIFIER && !Keywords.isReserved(token.word);
    }

    private boolean at(int distance, String word) {
        return peek(distance).word.equals(word);
    }

    private void replace(int start, int count, Lexeme... tokens) {
        peek(start + count - (start + count > 0 ? 1 : 0));
        ahead.subList(start, start + count).clear();
        ahead.addAll(start, List.of(tokens));
    }

    private Lexeme word(String word) {
        return new Lexeme(IDENTIFIER, word, true, peek(0).beginLine, peek(0).beginColumn);
    }

    private Lexeme symbol(int kind) {
        return peek(0).as(kind, peek(0).image);
    }

    private Lexeme mark(Mark mark) {
        return peek(0).as(IDENTIFIER, mark.spelling());
    }

    private Lexeme peek(int distance) {
        while (ahead.size() <= distance) {
            ahead.add(source.next());
        }
        return ahead.get(distance);
    }
}
