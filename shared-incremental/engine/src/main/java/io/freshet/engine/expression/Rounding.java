package io.freshet.engine.expression;

import com.google.common.primitives.Longs;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Decimals;
import io.freshet.engine.value.Integers;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rounds numbers. A decimal's ties go away from zero; a floating-point number's go to even, unless places are given. */
final class Rounding {
    private static final int LARGEST_DOUBLE_EXPONENT = 308;

    private Rounding() {}

    static List<Overload> functions() {
        Overload ceil = whole("ceil", RoundingMode.CEILING);
        return List.of(
                whole("round", RoundingMode.HALF_UP),
                whole("trunc", RoundingMode.DOWN),
                whole("floor", RoundingMode.FLOOR),
                ceil,
                ceil.named("ceiling"),
                Overload.of("round", Rounding::typePlaces, site -> bind(site, RoundingMode.HALF_UP)),
                Overload.of("trunc", Rounding::typePlaces, site -> bind(site, RoundingMode.DOWN)));
    }

    private static Overload whole(String name, RoundingMode mode) {
        return Overload.of(name, Rounding::typeWhole, site -> bind(site, mode));
    }

    private static @Nullable Signature typeWhole(Operands operands) {
        Type type = operands.size() == 1 ? operands.numeric(1) : null;
        if (type == null) {
            return null;
        }
        if (type.isFloating()) {
            return Signature.of(Type.DOUBLE, Type.DOUBLE);
        }
        return Signature.of(type.scale() == 0 ? type : Coercions.decimal(Coercions.wholeDigits(type) + 1, 0), type);
    }

    /** Places that are given as a literal become the result's scale. */
    private static @Nullable Signature typePlaces(Operands operands) {
        Type type = operands.size() == 2 ? operands.numeric(1) : null;
        if (type == null) {
            return null;
        }
        if (type.isFloating()) {
            return Signature.of(Type.DOUBLE, Type.DOUBLE, Type.BIGINT);
        }
        int whole = Coercions.wholeDigits(Integers.asDecimal(type));
        String literal = operands.literal(1);
        Long places = literal == null ? null : Longs.tryParse(literal);
        int scale = places == null ? type.scale() : (int) Math.max(0, Math.min(places, Type.MAX_PRECISION - whole));
        return Signature.of(Coercions.decimal(whole + 1, scale), type, Type.BIGINT);
    }

    private static Kernel bind(CallSite site, RoundingMode mode) {
        boolean hasPlaces = site.parameters().size() == 2;
        if (site.result().isInteger()) {
            return in -> in.column(0);
        }
        if (site.result().isFloating()) {
            return Kernels.doubles((in, row) -> hasPlaces
                    ? toPlaces(in.doubles(0)[row], in.longs(1)[row], mode)
                    : toWhole(in.doubles(0)[row], mode));
        }
        int scale = site.parameter(0).scale();
        return Kernels.decimals((in, row, value) -> {
            long places = hasPlaces ? Math.min(in.longs(1)[row], scale) : 0;
            if (places < scale - Type.MAX_PRECISION) {
                value.set(0);
                return true;
            }
            value.set(in.column(0), row);
            return Decimals.shift(value, (int) places - scale, mode)
                    && Decimals.shift(value, in.result().scale() - (int) places);
        });
    }

    private static double toWhole(double value, RoundingMode mode) {
        return switch (mode) {
            case FLOOR -> Math.floor(value);
            case CEILING -> Math.ceil(value);
            case DOWN -> Math.copySign(Math.floor(Math.abs(value)), value);
            default -> Math.rint(value);
        };
    }

    /** Rounds the number as it is printed, so that 1.005 goes to 1.01 though the nearest double is a little less. */
    private static double toPlaces(double value, long places, RoundingMode mode) {
        if (places < -LARGEST_DOUBLE_EXPONENT) {
            return Double.isFinite(value) ? 0 : value;
        }
        double power = StrictMath.pow(10, (double) Math.abs(places));
        double magnitude = Math.abs(value);
        double scaled = places < 0 ? magnitude / power : magnitude * power;
        if (!(scaled < 0x1p52)) {
            return value;
        }
        // The scaling may have crossed a boundary, so the nearest boundary is scaled back and compared instead.
        double above = mode == RoundingMode.DOWN ? Math.rint(scaled) : Math.floor(scaled) + 1;
        double boundary = mode == RoundingMode.DOWN ? above : above - 0.5;
        double steps = magnitude >= (places < 0 ? boundary * power : boundary / power) ? above : above - 1;
        double rounded = places < 0 ? steps * power : steps / power;
        if (Double.isInfinite(rounded)) {
            throw Failures.outOfRange(Type.DOUBLE);
        }
        return rounded == 0 ? 0 : Math.copySign(rounded, value);
    }
}
