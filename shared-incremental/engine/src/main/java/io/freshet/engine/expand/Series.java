package io.freshet.engine.expand;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.InputError;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.operator.Step;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.IntervalShift;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** generate_series. As in PostgreSQL, each value is the one before it plus the step. */
final class Series implements Generator {
    private final Delta arguments;
    private final List<Type> types;
    private final ZoneId zone;
    private final Step step;
    private int row;
    private @Nullable Interval interval;
    private long increment;
    private long next;
    private long stop;
    private boolean ended;

    Series(Delta arguments, Type type, ZoneId zone, Step step) {
        this.arguments = arguments;
        this.zone = type.kind() == Kind.TIMESTAMPTZ ? zone : ZoneOffset.UTC;
        this.step = step;
        types = List.of(type, type, type.isInteger() ? type : Type.INTERVAL);
    }

    @Override
    public void open(int newRow) {
        row = newRow;
        ended = arguments.column(0).isNull(row)
                || arguments.column(1).isNull(row)
                || arguments.column(2).isNull(row);
        if (ended) {
            return;
        }
        next = ((LongColumn) arguments.column(0)).get(row);
        stop = ((LongColumn) arguments.column(1)).get(row);
        if (arguments.column(2) instanceof WideColumn intervals) {
            interval = Interval.unpack(intervals.high()[row], intervals.low()[row]);
            increment = IntervalShift.length(interval);
        } else {
            increment = ((LongColumn) arguments.column(2)).get(row);
        }
        if (increment == 0) {
            fail("step size cannot equal zero");
        }
    }

    @Override
    public boolean hasNext() {
        return !ended && (increment > 0 ? next <= stop : next >= stop);
    }

    @Override
    public void appendNext(List<ColumnBuilder> columns) {
        long value = next;
        ((LongColumn.Builder) columns.get(0)).append(value);
        next = interval == null ? value + increment : IntervalShift.shift(value, interval, 1, zone);
        ended = increment > 0 ? next <= value : next >= value;
        if (ended && interval != null) {
            fail("the step does not move the series toward its end");
        }
    }

    private void fail(String reason) {
        ended = true;
        if (step.strict()) {
            throw new FreshetException(ErrorCode.INVALID_VALUE, "generate_series: " + reason);
        }
        if (arguments.weight(row) > 0) {
            step.reportError(new InputError(
                    "generate_series",
                    null,
                    reason,
                    JavaValues.row(types, arguments.columns(), row).toString()));
        }
    }
}
