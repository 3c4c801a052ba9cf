package io.freshet.engine.expression;

import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.Delta;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.operator.Step;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.value.TextForms;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A compiled expression. It belongs to one thread. */
sealed interface Node {
    /** The value for each row. The rows marked as untaken cannot fail, and hold any value. */
    Column evaluate(Delta input, Step step, boolean @Nullable [] untaken);

    /** Compiles an expression, computing at once each part that is constant and does not fail. */
    static Node compile(Expression expression, ZoneId zone) {
        if (expression instanceof Expression.ColumnRef column) {
            return new Input(column.index());
        }
        if (expression instanceof Expression.Literal literal) {
            return new Constant(TextForms.column(literal.type(), List.of(literal), zone));
        }
        Expression.Call call = (Expression.Call) expression;
        String name = Library.withoutTry(call.function());
        boolean typedByCaller = name.equals(Casts.NAME) || name.contains(".");
        Resolver.Resolved resolved = typedByCaller && !Library.overloads(name).isEmpty()
                ? new Resolver.Resolved(Library.overloads(name).get(0), call.arguments(), call.type())
                : Resolver.resolve(name, new Operands(call.arguments(), Set.of()));
        List<Node> arguments = new ArrayList<>();
        for (Expression argument : resolved.arguments()) {
            arguments.add(compile(argument, zone));
        }
        CallSite site = new CallSite(
                resolved.arguments().stream().map(Expression::type).toList(),
                call.type(),
                index -> arguments.get(index) instanceof Constant constant ? constant.value() : null,
                zone);
        ScalarFunction function = resolved.function();
        Node node = new Invocation(call.function(), site, function.bind(site), function.isStrict(), arguments);
        return function.isDeterministic() && arguments.stream().allMatch(Constant.class::isInstance)
                ? fold(node)
                : node;
    }

    private static Node fold(Node node) {
        try {
            return new Constant(
                    node.evaluate(Delta.inserts(1, List.of()), new SimpleStep(0, true, false).strictly(), null));
        } catch (FreshetException e) {
            // It fails again for each row that reaches it, and for none if its branch is never taken.
            return node;
        }
    }

    record Input(int index) implements Node {
        @Override
        public Column evaluate(Delta input, Step step, boolean @Nullable [] untaken) {
            return input.column(index);
        }
    }

    final class Constant implements Node {
        private final Column value;
        private Column repeated;

        Constant(Column value) {
            this.value = value;
            repeated = value;
        }

        Column value() {
            return value;
        }

        @Override
        public Column evaluate(Delta input, Step step, boolean @Nullable [] untaken) {
            if (repeated.size() != input.size()) {
                repeated = value.take(new int[input.size()], input.size());
            }
            return repeated;
        }
    }

    record Invocation(String name, CallSite site, Kernel kernel, boolean strict, List<Node> arguments) implements Node {
        @Override
        public Column evaluate(Delta input, Step step, boolean @Nullable [] untaken) {
            return kernel.apply(new Batch(this, input, step, untaken));
        }
    }
}
