package io.freshet.engine.aggregate;

import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Layout;
import io.freshet.engine.type.Type;
import java.util.List;
import java.util.Optional;

/** MIN or MAX, of any type that has an order. */
final class Extreme implements AggregateFunction {
    private final boolean greatest;

    Extreme(boolean greatest) {
        this.greatest = greatest;
    }

    @Override
    public Optional<Type> resultType(List<Type> arguments) {
        return arguments.size() == 1 && orderable(arguments.get(0)) ? Optional.of(arguments.get(0)) : Optional.empty();
    }

    static boolean orderable(Type type) {
        return type.kind() != Kind.MAP && type.fieldTypes().stream().allMatch(Extreme::orderable);
    }

    @Override
    public boolean ignoresDuplicates() {
        return true;
    }

    @Override
    public boolean keepsValues(boolean appendOnly) {
        return !appendOnly;
    }

    @Override
    public Accumulator accumulator(Binding binding) {
        return binding.appendOnly() && binding.result().layout() == Layout.LONG
                ? new RunningLongExtremes(greatest)
                : new RankedExtremes(binding, new Ranking(binding.arguments(), List.of(), 1), greatest);
    }
}
