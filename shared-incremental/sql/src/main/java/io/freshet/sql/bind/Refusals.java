package io.freshet.sql.bind;

import com.google.common.base.Ascii;
import io.freshet.engine.FreshetException;
import io.freshet.sql.syntax.Errors;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;

/** Names the constructs that the grammar reads and no binder takes. */
final class Refusals {
    private Refusals() {}

    static FreshetException of(SqlNode node) {
        return Errors.unsupported(node, name(node));
    }

    private static String name(SqlNode node) {

        if (!(node instanceof SqlCall call)) {
            return node instanceof SqlNodeList
                    ? "a list in place of a value"
                    : node.getKind().name().replace('_', ' ');
        }
        return switch (call.getKind()) {
            case COLLECTION_TABLE -> "table function " + Ascii.toUpperCase(functionName(call.operand(0)));
            case SNAPSHOT -> "FOR SYSTEM_TIME AS OF outside the right side of a join";

            case ARGUMENT_ASSIGNMENT -> "a named argument";
            case DEFAULT -> "DEFAULT outside the VALUES of an INSERT";

            case AS -> "an alias in this place";
            default -> call.getOperator().getName().replace('_', ' ');
        };
    }

    private static String functionName(SqlNode node) {
        if (!(node instanceof SqlCall call)) {
            return node.toString();
        }
        return call.getOperator() instanceof SqlFunction || call.operandCount() == 0
                ? call.getOperator().getName()
                : functionName(call.operand(0));
    }
}
