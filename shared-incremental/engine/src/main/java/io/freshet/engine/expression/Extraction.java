package io.freshet.engine.expression;

import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Decimals;
import io.freshet.engine.value.Int128;
import io.freshet.engine.value.Zones;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code extract}, which gives an exact decimal, and {@code date_part}, which gives a double. */
final class Extraction {
    private Extraction() {}

    static List<Overload> functions() {
        return List.of(
                Overload.of("extract", operands -> type(operands, true), Extraction::bind),
                Overload.of("date_part", operands -> type(operands, false), Extraction::bind));
    }

    private static @Nullable Signature type(Operands operands, boolean exact) {
        if (operands.size() != 2) {
            return null;
        }
        Type source =
                switch (operands.type(1).kind()) {
                    case DATE -> Type.TIMESTAMP;
                    case TIMESTAMP, TIME, INTERVAL -> operands.type(1);
                    default -> Type.TIMESTAMPTZ;
                };
        Signature signature = Signature.of(exact ? DatePart.EPOCH.type() : Type.DOUBLE, Type.VARCHAR, source);
        String name = Resolver.accepts(signature, operands) ? operands.literal(0) : null;
        if (name == null) {
            return signature;
        }
        DatePart part = DatePart.of(name, source);
        return exact ? new Signature(signature.parameters(), part.type()) : signature;
    }

    private static Kernel bind(CallSite site) {
        Type source = site.parameter(1);
        TextArgument<DatePart> parts = new TextArgument<>(site, 0, name -> DatePart.of(name, source));
        if (site.result().isFloating()) {
            Int128 value = new Int128();
            return Kernels.doubles((in, row) -> {
                DatePart part = parts.get(in, row);
                read(part, source, in, row, value);
                return Decimals.toDouble(value, part.scale());
            });
        }
        return Kernels.decimals((in, row, value) -> {
            DatePart part = parts.get(in, row);
            read(part, source, in, row, value);
            return Decimals.shift(value, in.result().scale() - part.scale());
        });
    }

    private static void read(DatePart part, Type source, Batch in, int row, Int128 value) {
        if (source.kind() == Kind.INTERVAL) {
            long high = in.wide(1).high()[row];
            part.ofInterval(
                    Interval.monthsOf(high), Interval.daysOf(high), in.wide(1).low()[row], value);
        } else {
            long micros = in.longs(1)[row];
            value.set(
                    part.ofTimestamp(micros, source.kind() == Kind.TIMESTAMPTZ ? Zones.offset(micros, in.zone()) : 0));
        }
    }
}
