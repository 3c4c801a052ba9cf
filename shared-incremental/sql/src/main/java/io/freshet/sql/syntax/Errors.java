package io.freshet.sql.syntax;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Makes the errors that say where in a statement the trouble is. */
public final class Errors {
    private Errors() {}

    public static FreshetException at(SqlParserPos position, ErrorCode code, String message) {
        return new FreshetException(
                code, "line " + position.getLineNum() + ", column " + position.getColumnNum() + ": " + message);
    }

    public static FreshetException at(SqlNode node, ErrorCode code, String message) {
        return at(node.getParserPosition(), code, message);
    }

    public static FreshetException invalid(SqlNode node, String message) {
        return at(node, ErrorCode.INVALID_STATEMENT, message);
    }

    /** The refusal of a feature, which is named in the singular. */
    public static FreshetException unsupported(SqlParserPos position, String feature) {
        return at(position, ErrorCode.NOT_SUPPORTED, feature + " is not supported");
    }

    public static FreshetException unsupported(SqlNode node, String feature) {
        return unsupported(node.getParserPosition(), feature);
    }

    /** Calls on the engine, whose errors have no position, and gives them the node's. */
    public static <T> T locating(SqlNode node, Supplier<T> action) {
        try {
            return action.get();
        } catch (FreshetException e) {
            throw at(node, e.code(), FreshetException.describe(e));
        }
    }
}
