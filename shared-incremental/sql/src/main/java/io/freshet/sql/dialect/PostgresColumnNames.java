package io.freshet.sql.dialect;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import io.freshet.sql.syntax.Operators;
import io.freshet.sql.syntax.TypeNames;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.fun.SqlCase;
import org.jspecify.annotations.Nullable;

/** Names a result column that has no alias after its column or function, or else after its cast or its kind. */
final class PostgresColumnNames {
    private PostgresColumnNames() {}

    static String of(SqlNode expression) {
        String own = ownName(expression);
        if (own != null) {
            return own;
        }
        if (expression instanceof SqlCall call
                && (call.getOperator().equals(Operators.CAST)
                        || call.getOperator().equals(Operators.TYPED_LITERAL))) {
            String type = TypeNames.nameOf(call.operand(1));
            return type.equals("[]") ? "array" : type;
        }
        if (expression instanceof SqlCall call && call.getOperator().equals(Operators.INTERVAL_OF)) {
            return "interval";
        }
        return expression instanceof SqlCase ? "case" : "?column?";
    }

    private static @Nullable String ownName(SqlNode expression) {
        if (expression instanceof SqlIdentifier identifier) {
            return Iterables.getLast(identifier.names);
        }
        if (!(expression instanceof SqlCall call)) {
            return null;
        }
        if (call.getOperator().equals(Operators.CAST)) {
            return ownName(call.operand(0));
        }
        if (call.getOperator().equals(Operators.AT_TIME_ZONE)) {
            return "timezone";
        }
        return switch (call.getKind()) {
            case SELECT -> ownName(((SqlSelect) call).getSelectList().get(0));
            case AS -> ownName(call.operand(1));
            case WITH -> ownName(((SqlWith) call).body);
            case EXISTS -> "exists";
            case FILTER, OVER, ITEM, WITHIN_GROUP, IGNORE_NULLS, RESPECT_NULLS, ORDER_BY, UNION, INTERSECT, EXCEPT ->
                ownName(call.operand(0));
            case DOT -> ownName(call.operand(1));
            case ROW -> "row";
            case ARRAY_VALUE_CONSTRUCTOR, ARRAY_QUERY_CONSTRUCTOR -> "array";
            default ->
                call.getOperator() instanceof SqlFunction
                        ? Ascii.toLowerCase(call.getOperator().getName())
                        : null;
        };
    }
}
