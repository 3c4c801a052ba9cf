package io.freshet.sql.syntax;

import com.google.common.collect.ImmutableSet;
import io.freshet.sql.Dialect;
import org.apache.calcite.sql.SqlBinaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSpecialOperator;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * The operators that the grammar adds to Calcite's. Their precedences are on Calcite's scale, where LIKE is 32, + is 40,
 * * is 60 and a sign is 80.
 */
public final class Operators {
    /** Every spelling of a cast: a value, then a type for {@link TypeNames}. */
    public static final SqlOperator CAST = binary("::", 94);

    /** A cast that is NULL where it would fail. */
    public static final SqlOperator TRY_CAST = new SqlSpecialOperator("TRY_CAST", SqlKind.OTHER);

    /** {@code DATE '2025-01-31'} and its like: a string, then a type. */
    public static final SqlOperator TYPED_LITERAL = new SqlSpecialOperator("LITERAL", SqlKind.OTHER);

    public static final SqlOperator IS_DISTINCT_FROM = test(SqlKind.IS_DISTINCT_FROM);
    public static final SqlOperator IS_NOT_DISTINCT_FROM = test(SqlKind.IS_NOT_DISTINCT_FROM);

    /** A value, then a zone. */
    public static final SqlOperator AT_TIME_ZONE = binary("AT TIME ZONE", 76);

    /** {@code INTERVAL '5' MINUTE}: a string, then one of {@link #INTERVAL_FIELDS} as an identifier. */
    public static final SqlOperator INTERVAL_OF = new SqlSpecialOperator("INTERVAL", SqlKind.OTHER);

    /** The units that may follow an interval's string. PostgreSQL would take a plural as an alias, and drop the unit. */
    public static final ImmutableSet<String> INTERVAL_FIELDS = ImmutableSet.of(
            "year", "month", "week", "day", "hour", "minute", "second", "years", "months", "weeks", "days", "hours",
            "minutes", "seconds");

    private Operators() {}

    /** An operator such as {@code ||}, named by its symbol. */
    public static SqlOperator infix(String symbol, Dialect dialect) {
        if (dialect.isSpark()) {
            return binary(
                    symbol,
                    switch (symbol) {
                        case "div" -> 60;
                        case "||" -> 40;
                        case "&" -> 38;
                        case "^" -> 36;
                        case "|" -> 34;
                        default -> 30;
                    });
        }
        return binary(symbol, symbol.equals("^") ? 70 : symbol.equals(":") ? 20 : 36);
    }

    /** The call of a function that has syntax of its own, as if it were written by name. */
    public static SqlCall function(String name, SqlParserPos position, SqlNode... arguments) {
        return new SqlUnresolvedFunction(
                        new SqlIdentifier(name, position),
                        null,
                        null,
                        null,
                        null,
                        SqlFunctionCategory.USER_DEFINED_FUNCTION)
                .createCall(position, arguments);
    }

    /** An operator that binds as IS NULL does. */
    private static SqlOperator test(SqlKind kind) {
        return new SqlBinaryOperator(kind.name().replace('_', ' '), kind, 28, true, null, null, null);
    }

    private static SqlOperator binary(String name, int precedence) {
        return new SqlBinaryOperator(name, SqlKind.OTHER, precedence, true, null, null, null);
    }
}
