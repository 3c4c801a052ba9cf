package io.freshet.sql.parser;

import io.freshet.engine.ErrorCode;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.Limit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a statement while it is being read, before its tree can fill the heap. It counts only roughly, and so waits until
 * a list is far past its limit; the binder then checks the rest exactly.
 */
final class Bulk {
    private static final int SLACK = 4;
    /** About twice what a token takes, with its share of the tree and the plan. */
    private static final int HEAP_BYTES_PER_TOKEN = 500;

    private final long mostTokens = Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_TOKEN;
    private final Deque<Items> enclosing = new ArrayDeque<>();
    private Items items = new Items(null);
    private long tokens;
    private int lastKind;

    /** The list being read within one pair of parentheses, with its limit if it has one. */
    private static final class Items {
        final @Nullable Limit limit;
        boolean areRows;
        int count;

        Items(@Nullable Limit limit) {
            this.limit = limit;
        }
    }

    void count(Lexeme token) {
        if (++tokens > mostTokens) {
            throw Errors.at(
                    token.position(),
                    ErrorCode.LIMIT_EXCEEDED,
                    String.format(
                            Locale.ROOT,
                            "the statement exceeds the limit of %,d tokens that a heap of %,d MB allows; split it, or raise the heap",
                            mostTokens,
                            Runtime.getRuntime().maxMemory() >> 20));
        }
        switch (token.kind) {
            case GrammarConstants.LPAREN, GrammarConstants.LBRACKET -> {
                enclosing.push(items);
                boolean row =
                        items.areRows && (lastKind == GrammarConstants.VALUES || lastKind == GrammarConstants.COMMA);
                items = new Items(row ? Limit.COLUMNS : null);
            }
            case GrammarConstants.RPAREN, GrammarConstants.RBRACKET ->
                items = enclosing.isEmpty() ? items : enclosing.pop();
            case GrammarConstants.SELECT -> items = new Items(Limit.COLUMNS);
            case GrammarConstants.FROM ->
                items = lastKind == GrammarConstants.DISTINCT ? items : new Items(Limit.JOIN_INPUTS);
            case GrammarConstants.COMMA, GrammarConstants.JOIN -> {
                if (items.limit != null) {
                    items.limit.check(++items.count / SLACK, token.position());
                }
            }
            case GrammarConstants.VALUES, GrammarConstants.WHERE, GrammarConstants.BY, GrammarConstants.WINDOW -> {
                items = new Items(null);
                items.areRows = token.kind == GrammarConstants.VALUES;
            }
            default -> items = token.word.equals("returning") ? new Items(Limit.COLUMNS) : items;
        }
        lastKind = token.kind;
    }
}
