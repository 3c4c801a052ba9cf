package io.freshet.engine.aggregate;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.InputError;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.AggregateCall;
import java.util.HexFormat;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Says that a group's result is beyond its type. */
final class Overflows {
    private Overflows() {}

    /** Fails a strict step, and reports to any other. The group is one of these working rows. */
    static void raise(Step step, Grouping grouping, AggregateCall call, Delta workingRows, int row) {
        String reason = "the result of " + call.function() + " is out of range for type " + call.type();
        String key =
                JavaValues.row(grouping.rowTypes.subList(0, grouping.keyWidth()), workingRows.columns(), row).stream()
                        .map(Overflows::text)
                        .collect(Collectors.joining(", ", "(", ")"));
        if (step.strict()) {
            throw new FreshetException(
                    ErrorCode.OUT_OF_RANGE, grouping.keyWidth() == 0 ? reason : reason + ", in group " + key);
        }
        step.reportError(new InputError("aggregate " + call.function(), null, reason, "group " + key));
    }

    private static String text(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            return "\\x" + HexFormat.of().formatHex(bytes);
        }
        return value == null ? "NULL" : value.toString();
    }
}
