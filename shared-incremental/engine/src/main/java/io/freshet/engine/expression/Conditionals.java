package io.freshet.engine.expression;

import io.freshet.engine.data.Column;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Ordering;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The forms that choose among their arguments. */
final class Conditionals {
    /** NULL for a row in which any part of the argument fails. */
    static final Overload TRY =
            Overload.variant("trino.try", site -> Conditionals::attempt).seeingNulls();

    private Conditionals() {}

    static List<Overload> functions() {
        return List.of(
                Overload.of("case", Conditionals::typeCase, site -> Conditionals::firstTrue)
                        .seeingNulls(),
                Overload.of("coalesce", Conditionals::typeAlike, site -> Conditionals::firstPresent)
                        .seeingNulls(),
                Overload.of(
                                "nullif",
                                operands -> operands.size() == 2 ? typeAlike(operands) : null,
                                Conditionals::nullIf)
                        .seeingNulls(),
                Overload.of("greatest", Conditionals::typeAlike, site -> extreme(site, 1))
                        .seeingNulls(),
                Overload.of("least", Conditionals::typeAlike, site -> extreme(site, -1))
                        .seeingNulls());
    }

    private static @Nullable Signature typeAlike(Operands operands) {
        Type common = operands.common();
        return common == null || operands.size() == 0 ? null : Signature.uniform(common, common, operands.size());
    }

    /** Conditions and values alternate. An odd last argument is the ELSE. */
    private static @Nullable Signature typeCase(Operands operands) {
        IntPredicate isValue = index -> index % 2 == 1 || index == operands.size() - 1;
        Type common = operands.common(isValue);
        if (common == null || operands.size() == 0) {
            return null;
        }
        return new Signature(
                IntStream.range(0, operands.size())
                        .mapToObj(index -> isValue.test(index) ? common : Type.BOOLEAN)
                        .toList(),
                common);
    }

    private static Column firstTrue(Batch in) {
        int size = in.size();
        Column[] chosen = new Column[size];
        boolean[] decided = in.copySkipped();
        for (int index = 0; index + 1 < in.arity(); index += 2) {
            LongColumn condition = (LongColumn) in.evaluate(index, decided);
            decided = decided.clone();
            boolean[] untaken = new boolean[size];
            for (int row = 0; row < size; row++) {
                untaken[row] = decided[row] || condition.isNull(row) || condition.get(row) == 0;
                decided[row] |= !untaken[row];
            }
            take(in, index + 1, untaken, chosen);
        }
        if (in.arity() % 2 == 1) {
            take(in, in.arity() - 1, decided, chosen);
        }
        return gather(in, chosen);
    }

    private static Column attempt(Batch in) {
        BitSet failed = new BitSet();
        Column value = in.attempt(0, failed);
        return value.take(
                IntStream.range(0, in.size())
                        .map(row -> failed.get(row) ? -1 : row)
                        .toArray(),
                in.size());
    }

    private static Column firstPresent(Batch in) {
        if (in.column(0).nulls() == null) {
            return in.column(0);
        }
        Column[] chosen = new Column[in.size()];
        Arrays.fill(chosen, in.column(0));
        for (int index = 1; index < in.arity(); index++) {
            boolean[] decided = in.copySkipped();
            for (int row = 0; row < chosen.length; row++) {
                decided[row] |= !chosen[row].isNull(row);
            }
            take(in, index, decided, chosen);
        }
        return gather(in, chosen);
    }

    /** Makes an argument the choice of the rows that take it, and evaluates it only if there is such a row. */
    private static void take(Batch in, int index, boolean[] untaken, Column[] chosen) {
        Column value = null;
        for (int row = 0; row < chosen.length; row++) {
            if (!untaken[row]) {
                if (value == null) {
                    value = in.evaluate(index, untaken);
                }
                chosen[row] = value;
            }
        }
    }

    private static Column gather(Batch in, Column[] chosen) {
        ColumnBuilder out = ColumnBuilder.of(in.result(), chosen.length);
        for (int row = 0; row < chosen.length; row++) {
            if (chosen[row] == null) {
                out.appendNull();
            } else {
                out.appendFrom(chosen[row], row);
            }
        }
        return out.build();
    }

    private static Kernel nullIf(CallSite site) {
        Ordering ordering = Ordering.of(site.result());
        return Kernels.values((in, row, out) -> {
            if (ordering.compareNullsLast(in.column(0), row, in.column(1), row) == 0) {
                out.appendNull();
            } else {
                out.appendFrom(in.column(0), row);
            }
        });
    }

    private static Kernel extreme(CallSite site, int direction) {
        Ordering ordering = Ordering.of(site.result());
        return Kernels.values((in, row, out) -> {
            Column best = in.column(0);
            for (int index = 1; index < in.arity(); index++) {
                Column other = in.column(index);
                if (!other.isNull(row)
                        && (best.isNull(row) || Integer.signum(ordering.compare(other, row, best, row)) == direction)) {
                    best = other;
                }
            }
            out.appendFrom(best, row);
        });
    }
}
