package io.freshet.engine.aggregate;

import io.freshet.engine.plan.SortKey;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * An aggregate that gives its first argument from one row of the group. Ties go by the value itself, so the choice does
 * not depend on the order in which rows came.
 */
enum Pick implements AggregateFunction {
    MIN_BY,
    MAX_BY,
    /** As MIN_BY, among the rows whose value is not NULL. */
    ARG_MIN,
    ARG_MAX,
    FIRST_VALUE,
    LAST_VALUE,
    ANY_VALUE;

    @Override
    public Optional<Type> resultType(List<Type> arguments) {
        boolean fits = hasKey() ? arguments.size() == 2 && Extreme.orderable(arguments.get(1)) : arguments.size() == 1;
        return fits ? Optional.of(arguments.get(0)) : Optional.empty();
    }

    @Override
    public boolean skipsNull(int argument) {
        return argument == 1 || this == ARG_MIN || this == ARG_MAX || this == ANY_VALUE;
    }

    @Override
    public boolean followsOrder() {
        return true;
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
        List<SortKey> order = new ArrayList<>();
        if (hasKey()) {
            order.add(new SortKey(1, this == MAX_BY || this == ARG_MAX, false));
        }
        order.addAll(binding.order());
        return new RankedExtremes(binding, new Ranking(binding.arguments(), order, 1), this == LAST_VALUE);
    }

    private boolean hasKey() {
        return this == MIN_BY || this == MAX_BY || this == ARG_MIN || this == ARG_MAX;
    }
}
