package io.freshet.engine.expression;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Integers;

/** The ways in which one row's value can fail. */
public final class Failures {
    private Failures() {}

    public static FreshetException divisionByZero() {
        return new FreshetException(ErrorCode.DIVISION_BY_ZERO, "division by zero");
    }

    public static FreshetException outOfRange(Type type) {
        return new FreshetException(ErrorCode.OUT_OF_RANGE, type + " out of range");
    }

    public static FreshetException invalid(String reason) {
        return new FreshetException(ErrorCode.INVALID_VALUE, reason);
    }

    /** The value, if it fits an integer, date or timestamp type. */
    public static long checked(long value, Type type) {
        boolean fits =
                switch (type.kind()) {
                    case DATE -> Dates.isDate(value);
                    case TIMESTAMP, TIMESTAMPTZ -> Dates.isTimestamp(value);
                    default -> Integers.fits(value, Integers.bits(type));
                };
        if (!fits) {
            throw outOfRange(type);
        }
        return value;
    }

    /** The nearest long, ties to even. */
    public static long roundExact(double value) {
        double rounded = Math.rint(value);
        if (rounded >= -0x1p63 && rounded < 0x1p63) {
            return (long) rounded;
        }
        throw new ArithmeticException("long overflow");
    }
}
