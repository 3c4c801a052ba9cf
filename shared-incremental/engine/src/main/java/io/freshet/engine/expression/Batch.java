package io.freshet.engine.expression;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.InputError;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.operator.Step;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.BitSet;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of one call for some rows.
 *
 * <p>A row is skipped if it lies in a branch that is not taken, if it has failed, or, for a strict function, if an
 * argument is NULL. The arguments of a function that is not strict are evaluated only when they are asked for.
 */
public final class Batch {
    private final Node.Invocation call;
    private final Delta input;
    private final Step step;
    private final @Nullable Column[] columns;
    private final boolean @Nullable [] untaken;
    private boolean @Nullable [] skipped;
    private boolean ownsSkipped;

    Batch(Node.Invocation call, Delta input, Step step, boolean @Nullable [] untaken) {
        this.call = call;
        this.input = input;
        this.step = step;
        this.untaken = untaken;
        columns = new Column[call.arguments().size()];
        skipped = untaken;
        for (int index = 0; call.strict() && index < columns.length; index++) {
            skipAll(column(index).nulls());
        }
    }

    public int size() {
        return input.size();
    }

    public int arity() {
        return columns.length;
    }

    public Type result() {
        return call.site().result();
    }

    public ZoneId zone() {
        return call.site().zone();
    }

    /** The step's time, in microseconds since 1970. */
    public long clockMicros() {
        return step.clockMicros();
    }

    public Column column(int index) {
        Column column = columns[index];
        if (column == null) {
            column = evaluate(index, untaken);
            columns[index] = column;
        }
        return column;
    }

    /** Evaluates an argument but for the marked rows, which cannot fail and hold any value. The marks must not change. */
    public Column evaluate(int index, boolean @Nullable [] without) {
        return call.arguments().get(index).evaluate(input, step, without);
    }

    public long[] longs(int index) {
        return ((LongColumn) column(index)).values();
    }

    public double[] doubles(int index) {
        return ((DoubleColumn) column(index)).values();
    }

    public BytesColumn bytes(int index) {
        return (BytesColumn) column(index);
    }

    public WideColumn wide(int index) {
        return (WideColumn) column(index);
    }

    public boolean skips(int row) {
        return skipped != null && skipped[row];
    }

    /** The rows skipped so far, to serve as the result's NULLs; absent if there is none. */
    public boolean @Nullable [] skipped() {
        return skipped;
    }

    /** A copy of {@link #skipped} that the caller may change. */
    public boolean[] copySkipped() {
        return skipped == null ? new boolean[size()] : Arrays.copyOf(skipped, size());
    }

    /** Throws the failure if the step is strict. Otherwise skips the row, and reports it if the row is being added. */
    public void fail(int row, FreshetException failure) {
        boolean quiet = call.name().startsWith(Functions.TRY);
        if ((step.strict() && !quiet) || failure.code() == ErrorCode.LIMIT_EXCEEDED) {
            // A limit depends on the batch, so a NULL here might not be a NULL when the row is taken away.
            throw failure;
        }
        if (!quiet && step instanceof Attempt attempt) {
            attempt.failed().set(row);
        } else if (!quiet && input.weight(row) > 0) {
            step.reportError(new InputError(origin(), null, FreshetException.describe(failure), operands(row)));
        }
        ownSkipped()[row] = true;
    }

    /** Evaluates an argument, and marks the rows for which any part of it fails instead of reporting them. */
    Column attempt(int index, BitSet failed) {
        return call.arguments().get(index).evaluate(input, new Attempt(step, failed), untaken);
    }

    private String origin() {
        String name = call.name().substring(call.name().lastIndexOf('.') + 1);
        return name.equals(Casts.NAME) ? "cast to " + result() : Resolver.describe(name);
    }

    private String operands(int row) {
        StringJoiner operands = new StringJoiner(", ");
        int shown = HostCalls.isHosted(call.name()) ? columns.length - 1 : columns.length;
        for (int index = 0; index < shown; index++) {
            String text = TextForms.format(call.site().parameter(index), column(index), row, zone());
            operands.add(text == null ? "NULL" : text);
        }
        return operands.toString();
    }

    private void skipAll(boolean @Nullable [] rows) {
        if (skipped == null) {
            skipped = rows;
        } else if (rows != null && rows != skipped) {
            boolean[] merged = ownSkipped();
            for (int row = 0; row < merged.length; row++) {
                merged[row] |= rows[row];
            }
        }
    }

    private boolean[] ownSkipped() {
        if (skipped == null || !ownsSkipped) {
            skipped = copySkipped();
            ownsSkipped = true;
        }
        return skipped;
    }
}
