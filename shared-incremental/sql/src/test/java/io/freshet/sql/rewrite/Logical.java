package io.freshet.sql.rewrite;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import io.freshet.engine.aggregate.AggregateFunctions;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.Filter;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.JoinSide;
import io.freshet.engine.plan.PlanNode.Project;
import io.freshet.engine.plan.PlanNode.Union;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A logical tree with named columns. A term is a column's name, an integer, or what {@link #call} gives. */
record Logical(PlanNode node, List<String> names) {
    private record Application(String function, List<Object> terms) {}

    static Object call(String function, Object... terms) {
        return new Application(function, List.of(terms));
    }

    static Object equal(Object left, Object right) {
        return call("=", left, right);
    }

    static Object and(Object... terms) {
        return call("and", terms);
    }

    Logical where(Object condition) {
        return new Logical(new Filter(node, resolve(condition)), names);
    }

    /** A computed column is named {@code $} and its position. */
    Logical select(Object... terms) {
        return new Logical(
                new Project(node, Stream.of(terms).map(this::resolve).toList()),
                IntStream.range(0, terms.length)
                        .mapToObj(column -> terms[column] instanceof String name ? name : "$" + column)
                        .toList());
    }

    Logical named(List<String> newNames) {
        return new Logical(node, newNames);
    }

    Logical join(Logical right, Object on) {
        return join(false, right, false, on);
    }

    Logical cross(Logical right) {
        return join(false, right, false, null);
    }

    Logical leftJoin(Logical right, Object on) {
        return join(false, right, true, on);
    }

    Logical fullJoin(Logical right, Object on) {
        return join(true, right, true, on);
    }

    Logical join(boolean optional, Logical right, boolean rightOptional, @Nullable Object on) {
        List<JoinSide> sides = List.of(
                new JoinSide(node, List.of(), optional, false),
                new JoinSide(right.node, List.of(), rightOptional, false));
        List<String> all = Stream.concat(names.stream(), right.names.stream()).toList();
        List<Integer> outputs = Nodes.range(0, all.size());
        Logical product = new Logical(new Join(0, sides, null, outputs), all);
        return on == null ? product : new Logical(new Join(0, sides, product.resolve(on), outputs), all);
    }

    /** Each call is a function and its argument, such as {@code "max a.x"}, and is named so. */
    Logical group(List<String> key, String... calls) {
        List<AggregateCall> resolved = new ArrayList<>();
        for (String call : calls) {
            List<String> words = Splitter.on(' ').splitToList(call);
            List<Integer> arguments = words.stream().skip(1).map(names::indexOf).toList();
            Type type = AggregateFunctions.resultType(
                    words.get(0), arguments.stream().map(node.types()::get).toList());
            resolved.add(new AggregateCall(words.get(0), arguments, false, null, type));
        }
        return new Logical(
                new Aggregate(0, node, key.stream().map(names::indexOf).toList(), resolved, false),
                Stream.concat(key.stream(), Stream.of(calls)).toList());
    }

    Logical unionAll(Logical other) {
        return new Logical(new Union(List.of(node, other.node)), names);
    }

    private Expression resolve(Object term) {
        if (term instanceof Application application) {
            return Functions.call(
                    application.function,
                    application.terms.stream().map(this::resolve).toList());
        }
        if (term instanceof Integer number) {
            return new Expression.Literal(number.toString(), Type.INTEGER);
        }
        checkArgument(names.contains(term), "No column %s", term);
        return Nodes.columns(node).get(names.indexOf(term));
    }
}
