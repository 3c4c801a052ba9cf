package io.freshet.sql.dialect;

import io.freshet.sql.syntax.Operators;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** What Trino and Spark call a result column that has no alias. */
final class ColumnNames {
    private ColumnNames() {}

    static String trino(SqlNode expression, int position) {
        if (expression instanceof SqlCall call && call.getKind() == SqlKind.DOT) {
            return trino(call.operand(1), position);
        }
        return expression instanceof SqlIdentifier name ? name.names.get(name.names.size() - 1) : "_col" + position;
    }

    /** Spark prints the expression, as this does for columns, literals, calls and arithmetic. Anything else is numbered. */
    static String spark(SqlNode expression, int position) {
        if (expression instanceof SqlCall call
                && call.getOperator().equals(Operators.CAST)
                && call.operand(0) instanceof SqlIdentifier) {
            return spark(call.operand(0), position);
        }
        return Objects.requireNonNullElse(print(expression), "_c" + position);
    }

    private static @Nullable String print(SqlNode expression) {
        if (expression instanceof SqlIdentifier name) {
            return name.isStar() ? "1" : name.names.get(name.names.size() - 1);
        }
        if (expression instanceof SqlLiteral literal) {
            return literal.getValue() == null ? "NULL" : literal.toValue();
        }
        if (!(expression instanceof SqlCall call)
                || !(call.getOperator() instanceof SqlFunction || call.isA(SqlKind.BINARY_ARITHMETIC))) {
            return null;
        }
        List<String> operands = new ArrayList<>();
        for (SqlNode operand : call.getOperandList()) {
            String text = print(operand);
            if (text == null) {
                return null;
            }
            operands.add(text);
        }
        String name = call.getOperator().getName();
        return call.getOperator() instanceof SqlFunction
                ? name.toLowerCase(Locale.ROOT) + (call.getFunctionQuantifier() == null ? "(" : "(DISTINCT ")
                        + String.join(", ", operands) + ")"
                : "(" + String.join(" " + name + " ", operands) + ")";
    }
}
