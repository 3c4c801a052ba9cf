package io.freshet.spark.bridge;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.primitives.Primitives;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.PartialFunction;
import scala.Product;
import scala.collection.immutable.$colon$colon;
import scala.collection.immutable.Nil$;
import scala.collection.immutable.Seq;
import scala.runtime.AbstractPartialFunction;

/**
 * Scala's collections and case classes, by calls that link on both 2.12 and 2.13. A method that takes or returns a
 * {@code Seq} does not, so the members of plan nodes are reached by position.
 */
public final class Scala {
    private Scala() {}

    /** The elements of any Scala collection. */
    public static <T> List<T> list(Object collection, Class<T> type) {
        List<T> elements = new ArrayList<>();
        scala.collection.Iterator<?> iterator = ((scala.collection.Iterable<?>) collection).iterator();
        while (iterator.hasNext()) {
            elements.add(type.cast(iterator.next()));
        }
        return elements;
    }

    @SuppressWarnings("unchecked")
    public static <T> Seq<T> seq(List<T> elements) {
        scala.collection.immutable.List<T> list = (scala.collection.immutable.List<T>) (Object) Nil$.MODULE$;
        for (T element : Lists.reverse(elements)) {
            list = new $colon$colon<>(element, list);
        }
        return (Seq<T>) (Object) list;
    }

    /** A copy of a node with one member replaced. */
    public static LogicalPlan copy(LogicalPlan node, int member, Object value) {
        Object[] members = new Object[node.productArity()];
        Arrays.setAll(members, index -> index == member ? value : node.productElement(index));
        return node.makeCopy(members);
    }

    /** Everything of a class within a plan, in subqueries and common table expressions too. */
    public static <T> List<T> findAll(Object root, Class<T> type) {
        List<T> found = new ArrayList<>();
        Set<Object> seen = Sets.newIdentityHashSet();
        Deque<Object> pending = new ArrayDeque<>(List.of(root));
        while (!pending.isEmpty()) {
            Object value = pending.pop();
            if (!seen.add(value)) {
                continue;
            }
            if (type.isInstance(value)) {
                found.add(type.cast(value));
            } else if (value instanceof scala.collection.Iterable) {
                list(value, Object.class).stream().filter(Objects::nonNull).forEach(pending::push);
            } else if (value instanceof Product product) {
                IntStream.range(0, product.productArity())
                        .mapToObj(product::productElement)
                        .filter(Objects::nonNull)
                        .forEach(pending::push);
            }
        }
        return found;
    }

    /** A rewrite for Catalyst's transforms, which returns the node itself where it changes nothing. */
    public static PartialFunction<LogicalPlan, LogicalPlan> rewrite(UnaryOperator<LogicalPlan> change) {
        return new AbstractPartialFunction<>() {
            @Override
            public boolean isDefinedAt(LogicalPlan node) {
                return true;
            }

            @Override
            public LogicalPlan apply(LogicalPlan node) {
                return change.apply(node);
            }
        };
    }

    /** Calls a public method whose types differ between the versions. What it throws is thrown as it is. */
    public static Object call(Object target, String name, Object... arguments) {
        try {
            for (Method method : target.getClass().getMethods()) {
                Class<?>[] types = method.getParameterTypes();
                if (method.getName().equals(name)
                        && types.length == arguments.length
                        && IntStream.range(0, types.length)
                                .allMatch(index -> Primitives.wrap(types[index]).isInstance(arguments[index]))) {
                    method.trySetAccessible();
                    return method.invoke(target, arguments);
                }
            }
            throw new NoSuchMethodException(name);
        } catch (InvocationTargetException e) {
            throw SparkErrors.unchecked(requireNonNull(e.getCause()));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This version of Spark is not supported", e);
        }
    }
}
