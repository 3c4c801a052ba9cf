package io.freshet.engine.aggregate;

import io.freshet.engine.type.Type;
import java.util.List;
import java.util.Optional;

/** SUM of numbers or intervals. */
final class Sum implements AggregateFunction {
    @Override
    public Optional<Type> resultType(List<Type> arguments) {
        if (arguments.size() != 1) {
            return Optional.empty();
        }
        Type argument = arguments.get(0);
        return switch (argument.kind()) {
            case TINYINT, SMALLINT, INTEGER -> Optional.of(Type.BIGINT);
            case BIGINT, DECIMAL -> Optional.of(Type.decimal(Type.MAX_PRECISION, argument.scale()));
            case REAL, DOUBLE, INTERVAL -> Optional.of(argument);
            default -> Optional.empty();
        };
    }

    @Override
    public Accumulator accumulator(Binding binding) {
        return Total.of(binding, false);
    }
}
