package io.freshet.engine.expression;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** Calls that a host evaluates. One is named {@code host.Spark.soundex}, and its last argument is its description. */
public final class HostCalls {
    private static final String PREFIX = "host.";

    private HostCalls() {}

    /** Has the host type a call, and gives the expression that stands for it in a plan. */
    public static Expression resolve(HostFunctions functions, String name, String sql, List<Expression> columns) {
        HostFunctions.Resolved resolved = functions.resolve(new HostFunctions.Request(
                name, sql, columns.stream().map(Expression::type).toList()));
        List<Expression> arguments = new ArrayList<>(columns);
        arguments.add(new Expression.Literal(resolved.description(), Type.VARCHAR));
        return new Expression.Call(PREFIX + functions.host() + "." + name, arguments, resolved.result());
    }

    public static boolean isHosted(String function) {
        return function.startsWith(PREFIX);
    }

    /** The host that evaluates some part of an expression. */
    public static Optional<String> requiredHost(Expression expression) {
        if (!(expression instanceof Expression.Call call)) {
            return Optional.empty();
        }
        if (isHosted(call.function())) {
            return Optional.of(hostOf(call.function()));
        }
        for (Expression argument : call.arguments()) {
            Optional<String> host = requiredHost(argument);
            if (host.isPresent()) {
                return host;
            }
        }
        return Optional.empty();
    }

    static Overload overload(String function) {
        String host = hostOf(function);
        return Overload.variant(function, site -> {
                    HostEvaluator evaluator = evaluator(host)
                            .orElseThrow(() -> new FreshetException(
                                    ErrorCode.NOT_SUPPORTED,
                                    "%s is evaluated by %s, so only %s can run this query"
                                            .formatted(
                                                    function.substring(PREFIX.length() + host.length() + 1),
                                                    host,
                                                    host)));
                    BytesColumn description = (BytesColumn)
                            requireNonNull(site.constant(site.parameters().size() - 1));
                    return evaluator.compile(description.string(0), site);
                })
                .seeingNulls();
    }

    static Optional<HostEvaluator> evaluator(String host) {
        return ServiceLoader.load(HostEvaluator.class, HostEvaluator.class.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get)
                .filter(evaluator -> evaluator.host().equals(host))
                .findFirst();
    }

    private static String hostOf(String function) {
        return function.substring(PREFIX.length(), function.indexOf('.', PREFIX.length()));
    }
}
