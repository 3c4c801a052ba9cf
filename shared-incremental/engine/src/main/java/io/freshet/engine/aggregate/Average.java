package io.freshet.engine.aggregate;

import io.freshet.engine.type.Type;
import java.util.List;
import java.util.Optional;

/** AVG of numbers or intervals. That of exact numbers has 16 places where there is room, and never fewer than 6. */
final class Average implements AggregateFunction {
    private static final int LEAST_PLACES = 6;
    private static final int PREFERRED_PLACES = 16;

    @Override
    public Optional<Type> resultType(List<Type> arguments) {
        if (arguments.size() != 1) {
            return Optional.empty();
        }
        Type argument = arguments.get(0);
        return switch (argument.kind()) {
            case TINYINT -> decimal(3, 0);
            case SMALLINT -> decimal(5, 0);
            case INTEGER -> decimal(10, 0);
            case BIGINT -> decimal(19, 0);
            case DECIMAL -> decimal(argument.precision() - argument.scale(), argument.scale());
            case REAL, DOUBLE -> Optional.of(Type.DOUBLE);
            case INTERVAL -> Optional.of(argument);
            default -> Optional.empty();
        };
    }

    private static Optional<Type> decimal(int wholeDigits, int scale) {
        int room = Type.MAX_PRECISION - wholeDigits;
        int places = Math.max(Math.max(scale, LEAST_PLACES), Math.min(room, PREFERRED_PLACES));
        return Optional.of(Type.decimal(Math.min(Type.MAX_PRECISION, wholeDigits + places), places));
    }

    @Override
    public Accumulator accumulator(Binding binding) {
        return Total.of(binding, true);
    }
}
