package io.freshet.sql.rewrite;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.expression.Trend;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import io.freshet.engine.value.Zones;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;

/**
 * A value that is a column plus a constant, in the column's units. The constant is a range, since months differ in length,
 * and so do days where clocks change.
 */
public record Offset(int column, long least, long most) {
    private static final long DAY = Duration.ofDays(1).toNanos() / 1000;

    /** The value of an integer, or the microseconds of an interval that has no months, at 24 hours to a day. */
    public static Optional<Long> fixedLength(Expression.Literal constant) {
        return range(constant, false).filter(range -> range.least == range.most).map(Offset::least);
    }

    static Optional<Offset> of(Expression value, ZoneId zone) {
        Type type = value.type();
        boolean timestamp = type.equals(Type.TIMESTAMP) || type.equals(Type.TIMESTAMPTZ);
        if (!timestamp && !type.isInteger() && !type.equals(Type.DATE)) {
            return Optional.empty();
        }
        if (value instanceof Expression.ColumnRef column) {
            return Optional.of(new Offset(column.index(), 0, 0));
        }
        List<Expression> operands = Expressions.arguments(value);
        if (Expressions.isCall(value, "cast")) {
            Type from = operands.get(0).type();
            boolean same = (from.isInteger() && type.isInteger())
                    || (timestamp
                            && (from.equals(Type.TIMESTAMP) || from.equals(Type.TIMESTAMPTZ))
                            && zone.normalized().equals(ZoneOffset.UTC));
            return same ? of(operands.get(0), zone) : Optional.empty();
        }
        if (value instanceof Expression.Call call
                && Functions.trend(call.function()) == Trend.ZONED_SHIFT
                && operands.get(2) instanceof Expression.Literal calendar) {
            ZoneId counted = Zones.find(String.valueOf(calendar.text())).orElse(null);
            return counted == null || !(operands.get(0) instanceof Expression.ColumnRef)
                    ? Optional.empty()
                    : of(new Expression.Call("+", operands.subList(0, 2), type), counted);
        }
        boolean minus = Expressions.isCall(value, "-");
        if (operands.size() != 2 || !(minus || Expressions.isCall(value, "+"))) {
            return Optional.empty();
        }
        int constantAt = !minus && operands.get(0) instanceof Expression.Literal ? 0 : 1;
        Expression base = operands.get(1 - constantAt);
        if (!(operands.get(constantAt) instanceof Expression.Literal constant)
                || !base.type().equals(type)
                || constant.type().isInteger() == timestamp) {
            return Optional.empty();
        }
        return range(constant, type.equals(Type.TIMESTAMPTZ) && !zone.getRules().isFixedOffset())
                .flatMap(added -> of(base, zone)
                        .map(offset -> minus
                                ? new Offset(
                                        offset.column,
                                        LongMath.saturatedSubtract(offset.least, added.most),
                                        LongMath.saturatedSubtract(offset.most, added.least))
                                : new Offset(
                                        offset.column,
                                        LongMath.saturatedAdd(offset.least, added.least),
                                        LongMath.saturatedAdd(offset.most, added.most))));
    }

    private static Optional<Offset> range(Expression.Literal constant, boolean clocksChange) {
        String text = constant.text();
        if (text == null || !(constant.type().isInteger() || constant.type().equals(Type.INTERVAL))) {
            return Optional.empty();
        }
        if (constant.type().isInteger()) {
            return Optional.of(new Offset(0, Long.parseLong(text), Long.parseLong(text)));
        }
        Interval interval = (Interval) requireNonNull(
                JavaValues.get(Type.INTERVAL, TextForms.column(Type.INTERVAL, List.of(constant), ZoneOffset.UTC), 0));
        long months = interval.months();
        long slack = clocksChange && (months != 0 || interval.days() != 0) ? 1 : 0;
        LongUnaryOperator micros = days ->
                LongMath.saturatedAdd(LongMath.saturatedMultiply(days + interval.days(), DAY), interval.micros());
        return Optional.of(new Offset(
                0,
                micros.applyAsLong(Math.min(28 * months, 31 * months) - slack),
                micros.applyAsLong(Math.max(28 * months, 31 * months) + slack)));
    }
}
