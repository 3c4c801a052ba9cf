package io.freshet.sql.bind;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.type.Type;
import io.freshet.engine.window.Frame;
import io.freshet.engine.window.WindowCall;
import io.freshet.engine.window.WindowFunctions;
import io.freshet.sql.Dialect;
import io.freshet.sql.dialect.Detail;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlWindow;
import org.jspecify.annotations.Nullable;

/** Binds one call with OVER. */
final class WindowBinder {
    private static final Set<String> RANKS = Set.of("row_number", "rank", "dense_rank");
    private static final Set<String> FRACTIONS = Set.of("percent_rank", "cume_dist");
    private static final Set<String> VALUES = Set.of("lag", "lead", "first_value", "last_value", "nth_value");

    private final Binding binding;
    private final ExpressionBinder expressions;
    private final CallParts parts;
    private final String name;
    private final SqlCall place;
    private final List<SortKey> order = new ArrayList<>();
    /** What the window is ordered by, and then what it is partitioned by. */
    private final List<Expression> keys = new ArrayList<>();

    private final Frame frame;

    WindowBinder(Binding binding, ExpressionBinder expressions, CallParts parts) {
        this.binding = binding;
        this.expressions = expressions;
        this.parts = parts;
        name = parts.name(binding.dialect());
        place = parts.call();
        NamedWindows.Definition window = expressions.windows(place).resolve(requireNonNull(parts.over()));
        for (SqlNode written : window.order()) {
            OrderBinder.Key<SqlNode> key = new OrderBinder(binding).key(written);
            order.add(key.at(keys.size()));
            keys.add(expressions.bind(key.value()).expression());
        }
        expressions.bindAll(window.partition()).forEach(part -> keys.add(part.expression()));
        frame = frame(window.frame());
    }

    /** Whether a function is one of those that work on a window's rows and are no aggregates. */
    static boolean isWindowFunction(String name) {
        return RANKS.contains(name) || FRACTIONS.contains(name) || VALUES.contains(name) || name.equals("ntile");
    }

    Term bind() {
        if (parts.ignoresNulls() && !VALUES.contains(name)) {
            throw Errors.invalid(place, name + " takes no IGNORE NULLS");
        }
        if (!isWindowFunction(name)) {
            return aggregate();
        }
        parts.aggregateClause().ifPresent(clause -> {
            throw Errors.invalid(place, name + " is not an aggregate function, so it takes no " + clause);
        });
        List<SqlNode> arguments = place.getOperandList();
        int least = name.equals("nth_value") ? 2 : VALUES.contains(name) || name.equals("ntile") ? 1 : 0;
        int most = name.equals("lag") || name.equals("lead") ? 3 : least;
        if (arguments.size() < least || arguments.size() > most) {
            throw Errors.invalid(
                    place,
                    name + " takes " + (least == most ? "" : least + " to ") + most
                            + (most == 1 ? " argument" : " arguments"));
        }
        if (!VALUES.contains(name)) {
            Type type =
                    FRACTIONS.contains(name) ? Type.DOUBLE : binding.dialect().rankType(name);
            return Term.of(call(name, List.of(), least == 0 ? 0 : whole(arguments.get(0)), null, type));
        }
        List<Term> values = new ArrayList<>(List.of(expressions.bind(arguments.get(0))));
        if (arguments.size() == 3) {
            values.add(expressions.bind(arguments.get(2)));
        }
        // Spark converts the default to the type of the value.
        Type type = binding.commonType(binding.language().isSpark() ? values.subList(0, 1) : values, name + ":", place);
        values.replaceAll(value -> binding.convert(value, type, place));
        long constant = arguments.size() > 1 ? whole(arguments.get(1)) : 1;
        return Term.of(call(name, Lists.transform(values, Term::expression), constant, null, type))
                .with(Detail.common(values));
    }

    private Term aggregate() {
        if (!binding.dialect().aggregateNames().contains(name)) {
            throw Errors.at(
                    place,
                    ErrorCode.NOT_FOUND,
                    "\"" + name + "\" is neither a window function nor an aggregate, so it takes no OVER");
        }
        if (!parts.order().isEmpty()) {
            throw Errors.unsupported(place, "ORDER BY among the arguments of a window function");
        }
        List<Term> arguments = expressions.bindAll(parts.aggregated(name));
        Expression filter = parts.filter() == null
                ? null
                : expressions.truth(parts.filter(), "FILTER").expression();
        return Errors.locating(
                place,
                () -> binding.dialect()
                        .aggregate(
                                name, arguments, (function, values, type) -> defer(function, values, 0, filter, type)));
    }

    private long whole(SqlNode node) {
        Term value = expressions.bind(node);
        Optional<String> text = Optional.of(value)
                .filter(term -> term.untyped() || term.type().isInteger())
                .flatMap(term -> Evaluator.fold(binding.cast(term, Type.BIGINT, node), binding.zone()))
                .map(Expression.Literal::text);
        return Long.parseLong(text.orElseThrow(
                () -> Errors.invalid(node, "this argument of " + name + " must be a constant integer")));
    }

    private Expression call(
            String function, List<Expression> values, long constant, @Nullable Expression filter, Type type) {
        return Errors.locating(place, () -> defer(function, values, constant, filter, type));
    }

    private Expression defer(
            String function, List<Expression> values, long constant, @Nullable Expression filter, Type type) {
        List<Expression> arguments = new ArrayList<>(keys);
        arguments.addAll(values);
        List<Integer> own =
                IntStream.range(keys.size(), arguments.size()).boxed().toList();
        Integer condition = filter == null ? null : Integer.valueOf(arguments.size());
        Optional.ofNullable(filter).ifPresent(arguments::add);
        WindowCall call =
                new WindowCall(function, own, constant, condition, parts.distinct(), parts.ignoresNulls(), frame, type);
        new WindowFunctions(order, List.of(call)).checkFrames(Lists.transform(arguments, Expression::type));
        List<Integer> partition =
                IntStream.range(order.size(), keys.size()).boxed().toList();
        return binding.placeholders().defer(new Deferred.Window(call, partition, order), arguments, type, place);
    }

    private Frame frame(@Nullable SqlWindow written) {
        if (written == null) {
            return Frame.DEFAULT;
        }
        SqlLiteral exclude = written.getExclude();
        if (SqlWindow.isExcludeGroup(exclude) || SqlWindow.isExcludeTies(exclude)) {
            throw Errors.unsupported(exclude, "EXCLUDE " + (SqlWindow.isExcludeGroup(exclude) ? "GROUP" : "TIES"));
        }
        SqlNode start = requireNonNull(written.getLowerBound());
        SqlNode end = written.getUpperBound();
        Frame.Edge first = edge(start, written.isRows());
        Frame.Edge last = end == null ? Frame.Edge.CURRENT_ROW : edge(end, written.isRows());
        if (SqlWindow.isUnboundedFollowing(start)
                || (end != null && SqlWindow.isUnboundedPreceding(end))
                || (last.side() != Frame.Side.UNBOUNDED && first.side().compareTo(last.side()) > 0)) {
            throw Errors.invalid(written, "a frame cannot start after its end");
        }
        return new Frame(!written.isRows(), first, last, SqlWindow.isExcludeCurrentRow(exclude));
    }

    private Frame.Edge edge(SqlNode bound, boolean rows) {
        if (!(bound instanceof SqlCall call)) {
            return SqlWindow.isCurrentRow(bound) ? Frame.Edge.CURRENT_ROW : Frame.Edge.UNBOUNDED;
        }
        SqlNode written = call.operand(0);
        Term offset = expressions.bind(written);
        if (binding.language() == Dialect.TRINO
                && offset.detail().span() == Detail.Span.MONTHS
                && !order.isEmpty()
                && keys.get(0).type().equals(Type.TIMESTAMPTZ)) {
            // A frame counts months in the session's zone, and Trino in each value's own.
            throw Errors.unsupported(written, "a frame of months over a TIMESTAMP WITH TIME ZONE");
        }
        if (offset.untyped()) {
            Type ordered = rows || order.isEmpty() ? Type.BIGINT : keys.get(0).type();
            offset = binding.convert(offset, ordered.isNumeric() ? ordered : Type.INTERVAL, written);
        }
        return new Frame.Edge(
                call.getKind() == SqlKind.PRECEDING ? Frame.Side.PRECEDING : Frame.Side.FOLLOWING,
                Evaluator.fold(offset.expression(), binding.zone())
                        .filter(constant -> constant.text() != null)
                        .orElseThrow(
                                () -> Errors.invalid(written, "a frame's offset must be a constant, and not NULL")));
    }
}
