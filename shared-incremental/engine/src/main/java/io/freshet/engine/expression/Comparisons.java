package io.freshet.engine.expression;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Layout;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Ordering;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Comparisons in the order of {@link Ordering}. Both sides are first brought to one type, so either can be a key. */
final class Comparisons {
    private static final int LESS = 1;
    private static final int EQUAL = 2;
    private static final int GREATER = 4;

    private Comparisons() {}

    static List<Overload> functions() {
        return List.of(
                comparison("=", EQUAL),
                comparison("<>", LESS | GREATER),
                comparison("<", LESS),
                comparison("<=", LESS | EQUAL),
                comparison(">", GREATER),
                comparison(">=", GREATER | EQUAL),
                distinction("is_distinct_from", true),
                distinction("is_not_distinct_from", false),
                Overload.of("in", operands -> operands.size() > 1 ? typeAlike(operands) : null, InList::new)
                        .seeingNulls());
    }

    private static @Nullable Signature typeAlike(Operands operands) {
        Type common = operands.common();
        return common == null ? null : Signature.uniform(Type.BOOLEAN, common, operands.size());
    }

    private static @Nullable Signature typePair(Operands operands) {
        return operands.size() == 2 ? typeAlike(operands) : null;
    }

    private static Overload comparison(String name, int outcomes) {
        return Overload.of(name, Comparisons::typePair, site -> {
            if (site.parameter(0).layout() == Layout.LONG) {
                return in -> compareLongs(in, outcomes);
            }
            // Equal JSON values have equal bytes, which are far cheaper to compare.
            boolean byBytes =
                    site.parameter(0).kind() == Kind.JSONB && (outcomes == EQUAL || outcomes == (LESS | GREATER));
            Ordering ordering = Ordering.of(byBytes ? Type.VARCHAR : site.parameter(0));
            return in -> compare(in, ordering, outcomes);
        });
    }

    private static Overload distinction(String name, boolean distinct) {
        return Overload.of(name, Comparisons::typePair, site -> {
                    Ordering ordering = Ordering.of(site.parameter(0));
                    return Kernels.booleans((in, row) ->
                            (ordering.compareNullsLast(in.column(0), row, in.column(1), row) != 0) == distinct);
                })
                .seeingNulls();
    }

    private static Column compareLongs(Batch in, int outcomes) {
        long[] left = in.longs(0);
        long[] right = in.longs(1);
        long[] values = new long[in.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = verdict(Long.compare(left[row], right[row]), outcomes);
        }
        return new LongColumn(values.length, in.skipped(), values);
    }

    private static Column compare(Batch in, Ordering ordering, int outcomes) {
        Column left = in.column(0);
        Column right = in.column(1);
        long[] values = new long[in.size()];
        for (int row = 0; row < values.length; row++) {
            if (!in.skips(row)) {
                values[row] = verdict(ordering.compare(left, row, right, row), outcomes);
            }
        }
        return new LongColumn(values.length, in.skipped(), values);
    }

    private static int verdict(int order, int outcomes) {
        return (outcomes >> (Integer.signum(order) + 1)) & 1;
    }
}
