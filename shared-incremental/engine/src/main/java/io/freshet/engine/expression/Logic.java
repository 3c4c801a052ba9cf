package io.freshet.engine.expression;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Type;
import java.util.Arrays;
import java.util.List;

/** Three-valued logic, and the tests that are never NULL. */
final class Logic {
    private Logic() {}

    static List<Overload> functions() {
        Overload.Typing booleans = operands ->
                operands.size() == 0 ? null : Signature.uniform(Type.BOOLEAN, Type.BOOLEAN, operands.size());
        Overload.Typing anything =
                operands -> operands.size() == 1 ? Signature.of(Type.BOOLEAN, operands.type(0)) : null;
        return List.of(
                Overload.of("and", booleans, site -> in -> connect(in, 0)).seeingNulls(),
                Overload.of("or", booleans, site -> in -> connect(in, 1)).seeingNulls(),
                Overload.fixed("not", Logic::not, Type.BOOLEAN, Type.BOOLEAN),
                Overload.of("is_null", anything, site -> in -> testNull(in, true))
                        .seeingNulls(),
                Overload.of("is_not_null", anything, site -> in -> testNull(in, false))
                        .seeingNulls(),
                Overload.fixed("is_true", in -> testValue(in, 1), Type.BOOLEAN, Type.BOOLEAN)
                        .seeingNulls(),
                Overload.fixed("is_false", in -> testValue(in, 0), Type.BOOLEAN, Type.BOOLEAN)
                        .seeingNulls());
    }

    /** Evaluates each term for the rows in which no earlier one had the decisive value. */
    private static Column connect(Batch in, long decisive) {
        int size = in.size();
        long[] values = new long[size];
        Arrays.fill(values, 1 - decisive);
        boolean[] unknown = null;
        boolean[] decided = in.skipped();
        for (int index = 0; index < in.arity(); index++) {
            LongColumn term = (LongColumn) in.evaluate(index, decided);
            decided = decided == null ? new boolean[size] : decided.clone();
            if (unknown == null && term.nulls() != null) {
                unknown = new boolean[size];
            }
            for (int row = 0; row < size; row++) {
                if (decided[row]) {
                    continue;
                }
                if (!term.isNull(row) && term.get(row) == decisive) {
                    values[row] = decisive;
                    decided[row] = true;
                }
                if (unknown != null) {
                    unknown[row] = !decided[row] && (unknown[row] || term.isNull(row));
                }
            }
        }
        return new LongColumn(size, unknown, values);
    }

    private static Column not(Batch in) {
        long[] operand = in.longs(0);
        long[] values = new long[in.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = operand[row] ^ 1;
        }
        return new LongColumn(values.length, in.skipped(), values);
    }

    private static Column testNull(Batch in, boolean wanted) {
        Column operand = in.column(0);
        long[] values = new long[in.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = operand.isNull(row) == wanted ? 1 : 0;
        }
        return new LongColumn(values.length, null, values);
    }

    private static Column testValue(Batch in, long wanted) {
        LongColumn operand = (LongColumn) in.column(0);
        long[] values = new long[in.size()];
        for (int row = 0; row < values.length; row++) {
            values[row] = !operand.isNull(row) && operand.get(row) == wanted ? 1 : 0;
        }
        return new LongColumn(values.length, null, values);
    }
}
