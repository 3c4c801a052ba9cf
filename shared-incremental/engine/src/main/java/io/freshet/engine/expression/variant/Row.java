package io.freshet.engine.expression.variant;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.expression.Batch;
import io.freshet.engine.expression.CallSite;
import io.freshet.engine.expression.Failures;
import io.freshet.engine.expression.Kernel;
import io.freshet.engine.expression.Kernels;
import io.freshet.engine.expression.Overload;
import io.freshet.engine.type.Type;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One row's arguments as Java values, for functions whose own work outweighs making them. */
record Row(CallSite site, Batch in, int row) {
    /** Gives a value as {@link JavaValues} takes it. */
    @FunctionalInterface
    interface Body {
        @Nullable
        Object apply(Row arguments);
    }

    static Overload function(String name, Body body) {
        return Overload.variant(name, site -> kernel(site, body));
    }

    /** The JDK's refusals of an argument fail the row. */
    static Kernel kernel(CallSite site, Body body) {
        return Kernels.values((in, row, out) -> {
            try {
                JavaValues.append(site.result(), out, body.apply(new Row(site, in, row)));
            } catch (IllegalArgumentException | DateTimeException e) {
                throw Failures.invalid(FreshetException.describe(e));
            }
        });
    }

    int count() {
        return in.arity();
    }

    Type type(int index) {
        return site.parameter(index);
    }

    Type result() {
        return site.result();
    }

    String text(int index) {
        return in.bytes(index).string(row);
    }

    byte[] bytes(int index) {
        BytesColumn column = in.bytes(index);
        return Arrays.copyOfRange(column.bytes(), column.start(row), column.end(row));
    }

    long whole(int index) {
        return in.longs(index)[row];
    }

    double floating(int index) {
        return in.doubles(index)[row];
    }

    BigDecimal exact(int index) {
        return in.column(index) instanceof LongColumn longs
                ? BigDecimal.valueOf(longs.get(row), type(index).scale())
                : (BigDecimal) requireNonNull(value(index));
    }

    @Nullable
    Object value(int index) {
        return JavaValues.get(type(index), in.column(index), row);
    }
}
