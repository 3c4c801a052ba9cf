package io.freshet.sql.syntax;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.util.Locale;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** The bounds on a statement, which keep the time and stack that it takes small. */
public enum Limit {
    NESTING(200, "levels of nesting"),
    COLUMNS(4096, "columns"),
    JOIN_INPUTS(64, "inputs to a join"),
    GROUPING_SETS(4096, "grouping sets"),
    DEFINITION_DEPTH(32, "levels of views and functions within each other"),
    DEFINITION_USES(10_000, "uses of views and functions"),
    /** Calcite takes quadratic time to order the operators between two commas or parentheses. */
    OPERATORS(10_000, "operators in a row"),
    /** A chain such as {@code a + b + c} nests without parentheses. */
    CALL_DEPTH(400, "levels of nesting among operators and calls"),
    /** So does a chain of WITH queries. */
    PLAN_DEPTH(500, "levels of nesting among the steps of a query"),
    DIGITS(1000, "digits in a number"),
    /** A WITH query is planned once for each use, so a short text can stand for a vast plan. */
    QUERY_INPUTS(10_000, "inputs to a query"),
    /** BETWEEN and CASE repeat their first operand, so a short text can stand for a vast expression. */
    TERMS(1_000_000, "terms in an expression");

    private final int most;
    private final String things;

    Limit(int most, String things) {
        this.most = most;
        this.things = things;
    }

    public void check(int count, SqlNode node) {
        check(count, node.getParserPosition());
    }

    public void check(int count, SqlParserPos position) {
        if (isExceededBy(count)) {
            throw refusal(position);
        }
    }

    public boolean isExceededBy(int count) {
        return count > most;
    }

    public FreshetException refusal(SqlParserPos position) {
        return Errors.at(
                position,
                ErrorCode.LIMIT_EXCEEDED,
                String.format(Locale.ROOT, "the statement exceeds the limit of %,d %s", most, things));
    }
}
