package io.freshet.sql.parser;

import io.freshet.sql.bind.StatementBinder;
import io.freshet.sql.syntax.Errors;
import java.util.Map;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;

/** Reads what follows WATERMARK FOR, as the options that say the same. */
final class WatermarkReader {
    private WatermarkReader() {}

    static Map<String, String> read(Input input) {
        SqlIdentifier column = input.identifier();
        input.expect("as");
        SqlNode value = input.expression();
        boolean delayed = value.getKind() == SqlKind.MINUS;
        SqlNode base = delayed ? ((SqlCall) value).operand(0) : value;
        if (!(base instanceof SqlIdentifier name) || !name.names.equals(column.names)) {
            throw Errors.invalid(
                    value,
                    "a watermark must be its column less a constant, such as %s - INTERVAL '5 seconds'"
                            .formatted(column.getSimple()));
        }
        return Map.of(
                "watermark.column",
                column.getSimple(),
                "watermark.delay",
                delayed ? StatementBinder.constant(((SqlCall) value).operand(1)) : "0");
    }
}
