package io.freshet.sql.parser;

import io.freshet.sql.Dialect;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.parser.generated.GrammarTokenManager;
import io.freshet.sql.parser.generated.SimpleCharStream;
import io.freshet.sql.parser.generated.Token;
import io.freshet.sql.syntax.DialectTokens;
import io.freshet.sql.syntax.Limit;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.Set;

/** Feeds the grammar from our lexer in place of Calcite's, and refuses a statement as soon as it nests too deeply. */
final class TokenStream extends GrammarTokenManager implements DialectTokens {
    /** What has been seen within one pair of parentheses or brackets, or between CASE and END. */
    private static final class Level {
        final boolean isWindow;

        boolean inSelectList;
        boolean inFrom;
        boolean isTableCall;
        boolean inWindowClause;
        boolean awaitsAsOfCondition;
        int operators;
        int setOperators;

        Level(boolean isWindow) {
            this.isWindow = isWindow;
        }
    }

    private static final Set<Integer> ITEM_STARTS = Set.of(FROM, JOIN, COMMA, LPAREN);
    private static final Set<String> NESTED_TYPES = Set.of("array", "map", "struct");

    private final Rephrasing lexer;
    private final Dialect dialect;
    private final Bulk bulk = new Bulk();
    private final List<Lexeme> ahead = new ArrayList<>();
    private final Queue<Lexeme> ready = new ArrayDeque<>();
    private final Deque<Level> enclosing = new ArrayDeque<>();
    private Level level = new Level(false);
    private Lexeme last;
    private Lexeme secondLast;

    private final Keywords.Neighbours neighbours = new Keywords.Neighbours() {
        @Override
        public Lexeme at(int distance) {
            if (distance < 0) {
                return distance == -1 ? last : secondLast;
            }
            return peek(distance);
        }

        @Override
        public boolean inWindow() {
            return level.isWindow;
        }
    };

    TokenStream(ScriptStatement statement, Dialect dialect) {
        super(new SimpleCharStream(Reader.nullReader(), 1, 1, 1));
        lexer = new Rephrasing(statement, dialect);
        this.dialect = dialect;
        last = new Lexeme(EOF, "", false, statement.line(), statement.column());
        secondLast = last;
    }

    /** The furthest token that the grammar has asked for. When it fails, this is the one that no rule could take. */
    Lexeme furthest() {
        return last;
    }

    @Override
    public Dialect dialect() {
        return dialect;
    }

    Lexeme beforeFurthest() {
        return secondLast;
    }

    @Override
    public Token getNextToken() {
        if (ready.isEmpty()) {
            orderAsOfWords();
            Lexeme token = peek(0);
            if (!token.word.isEmpty()) {
                token.kind = Keywords.kindOf(token.word, neighbours);
            }
            if (dialect.isSpark() && namesResultColumn(token)) {
                token.image = token.spelling;
            }
            markLeadingCall(token);
            bulk.count(token);
            follow(token);
            ready.add(ahead.remove(0));
        }
        secondLast = last;
        last = ready.remove();
        return last;
    }

    /** Spark compares names without case, but keeps that of a result column as it is written. */
    private boolean namesResultColumn(Lexeme token) {
        return token.kind == IDENTIFIER
                && level.inSelectList
                && switch (last.kind) {
                    case AS -> true;
                    case SELECT, DISTINCT, COMMA, DOT, RPAREN, END, IDENTIFIER ->
                        secondLast.kind != DOUBLE_COLON
                                && (peek(1).kind == COMMA || peek(1).word.equals("from"));
                    default -> false;
                };
    }

    /** Calcite's lookahead misses a table function whose first argument starts with a call, unless SPECIFIC announces that. */
    private void markLeadingCall(Lexeme token) {
        if (level.isTableCall && last.kind == LPAREN && token.kind == IDENTIFIER && peek(1).kind == LPAREN) {
            ready.add(token.as(GrammarConstants.SPECIFIC, token.image));
        }
    }

    private Lexeme peek(int distance) {
        while (ahead.size() <= distance) {
            ahead.add(lexer.next());
        }
        return ahead.get(distance);
    }

    private void follow(Lexeme token) {
        switch (token.kind) {
            case LPAREN, LBRACKET, CASE -> {
                boolean inFrom = level.inFrom;
                enclosing.push(level);
                level = new Level(last.kind == OVER || (last.kind == AS && level.inWindowClause));

                level.inFrom = inFrom && last.kind != IDENTIFIER;
                level.isTableCall = inFrom
                        && last.kind == IDENTIFIER
                        && ITEM_STARTS.contains(secondLast.kind)
                        && !NESTED_TYPES.contains(last.image);
                check(Limit.NESTING, enclosing.size(), token);
            }
            case RPAREN, RBRACKET, END -> level = enclosing.isEmpty() ? level : enclosing.pop();
            case SELECT -> {
                level.inSelectList = true;
                level.inFrom = false;
                level.operators = 0;
            }
            case FROM -> {
                level.inSelectList &= last.kind == DISTINCT;
                level.inFrom |= last.kind != DISTINCT;
            }
            case WHERE, GROUP, HAVING -> endSelectList(token);
            case WINDOW -> level.inWindowClause = true;
            case COMMA, WHEN -> level.operators = 0;
            case UNION, INTERSECT, EXCEPT -> check(Limit.OPERATORS, ++level.setOperators, token);
            case PLUS,
                    MINUS,
                    STAR,
                    SLASH,
                    PERCENT_REMAINDER,
                    EQ,
                    NE,
                    LT,
                    LE,
                    GT,
                    GE,
                    AND,
                    OR,
                    NOT,
                    IS,
                    IN,
                    LIKE,
                    ILIKE,
                    SIMILAR,
                    BETWEEN,
                    EXISTS,
                    OVERLAPS,
                    DOUBLE_COLON,
                    OTHER_OPERATOR,
                    AT_TIME_ZONE,
                    NULL_TEST,
                    DISTINCT_TEST,
                    DOT -> check(Limit.OPERATORS, ++level.operators, token);
            case ASOF -> level.awaitsAsOfCondition = true;
            case ON -> startCondition(token);
            default -> {}
        }
        if (token.kind == LBRACKET) {
            check(Limit.OPERATORS, ++enclosing.element().operators, token);
        }
    }

    /** Calcite takes these clauses only after FROM, so a SELECT without one gets a table with no name: one empty row. */
    private void endSelectList(Lexeme clause) {
        if (level.inSelectList && last.kind != WITHIN) {
            level.inSelectList = false;
            ready.add(new Lexeme(FROM, clause.word, true, clause.beginLine, clause.beginColumn));
            ready.add(new Lexeme(GrammarConstants.IDENTIFIER, "", false, clause.beginLine, clause.beginColumn));
        }
    }

    /** Calcite wants the inequality of an ASOF JOIN in a clause of its own. Ours is in ON, so that clause is just TRUE. */
    private void startCondition(Lexeme on) {
        if (level.awaitsAsOfCondition) {
            level.awaitsAsOfCondition = false;
            ready.add(on.as(GrammarConstants.MATCH_CONDITION, on.image));
            ready.add(on.as(GrammarConstants.TRUE, "true"));
        }
    }

    /** Calcite spells the two kinds ASOF JOIN and LEFT ASOF JOIN. */
    private void orderAsOfWords() {
        if (peek(0).word.equals("asof") && peek(1).word.equals("left")) {
            if (peek(2).word.equals("outer")) {
                ahead.remove(2);
            }
            Collections.swap(ahead, 0, 1);
        } else if (peek(0).word.equals("asof") && peek(1).word.equals("inner")) {
            ahead.remove(1);
        }
    }

    private static void check(Limit limit, int count, Lexeme token) {
        if (limit.isExceededBy(count)) {
            throw limit.refusal(token.position());
        }
    }
}
