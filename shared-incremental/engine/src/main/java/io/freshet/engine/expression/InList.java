package io.freshet.engine.expression;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.value.Ordering;
import java.util.Objects;
import java.util.stream.IntStream;

/** {@code value IN (list)}. The list's constants are sorted once and searched by halves. */
final class InList implements Kernel {
    private final Ordering ordering;
    private final Column constants;
    private final int[] variables;
    private final boolean holdsNull;

    InList(CallSite site) {
        ordering = Ordering.of(site.parameter(0));
        int arity = site.parameters().size();
        variables = IntStream.range(1, arity)
                .filter(index -> site.constant(index) == null)
                .toArray();
        ColumnBuilder sorted = ColumnBuilder.of(site.parameter(0), arity);
        IntStream.range(1, arity)
                .mapToObj(site::constant)
                .filter(Objects::nonNull)
                .filter(constant -> !constant.isNull(0))
                .sorted((left, right) -> ordering.compare(left, 0, right, 0))
                .forEachOrdered(constant -> sorted.appendFrom(constant, 0));
        constants = sorted.build();
        holdsNull = constants.size() + variables.length < arity - 1;
    }

    @Override
    public Column apply(Batch in) {
        Column value = in.column(0);
        long[] found = new long[in.size()];
        boolean[] unknown = null;
        for (int row = 0; row < found.length; row++) {
            if (in.skips(row)) {
                continue;
            }
            boolean present = !value.isNull(row);
            boolean metNull = holdsNull || !present;
            boolean match = present && isConstant(value, row);
            for (int index : variables) {
                Column other = in.column(index);
                metNull |= other.isNull(row);
                match = match || (present && !other.isNull(row) && ordering.compare(value, row, other, row) == 0);
            }
            if (match) {
                found[row] = 1;
            } else if (metNull) {
                unknown = unknown == null ? new boolean[found.length] : unknown;
                unknown[row] = true;
            }
        }
        return new LongColumn(found.length, unknown, found);
    }

    private boolean isConstant(Column value, int row) {
        int low = 0;
        int high = constants.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            int order = ordering.compare(value, row, constants, middle);
            if (order == 0) {
                return true;
            }
            if (order < 0) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return false;
    }
}
