package io.freshet.runtime.query;

import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.data.InputError;
import io.freshet.engine.expression.Condition;
import io.freshet.engine.expression.Evaluator;
import io.freshet.engine.operator.SimpleStep;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Type;
import io.freshet.sql.Selection;
import io.freshet.sql.rewrite.Expressions;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A plan of only filters and projections over one scan, compiled to run on its caller's thread any number of times. It
 * belongs to one thread at a time.
 */
public final class RowPlan {
    private final Selection selection;
    private final PlanNode.Scan scan;
    private final Slots slots;
    private final ZoneId zone;
    private final List<BiFunction<Delta, Delta, Delta>> operations = new ArrayList<>();
    private final Search search;
    private final SimpleStep step = new SimpleStep(0, true, false).strictly();

    private RowPlan(Selection selection, PlanNode.Scan scan, List<PlanNode> nodes) {
        this.selection = selection;
        this.scan = scan;
        slots = Slots.of(selection.plan());
        zone = ZoneId.of(selection.plan().timeZone());
        for (PlanNode node : nodes) {
            int width = node.inputs().get(0).types().size();
            List<Expression> bound = node.expressions().stream()
                    .map(expression -> slots.bind(expression, width))
                    .toList();
            if (node instanceof PlanNode.Filter) {
                Condition condition = Evaluator.predicate(bound.get(0), zone);
                operations.add((rows, values) -> {
                    int[] passed = new int[rows.size()];
                    int count = condition.select(Slots.append(rows, values), step, passed);
                    return count == rows.size() ? rows : rows.take(passed, count);
                });
            } else {
                Evaluator evaluator = Evaluator.compile(bound, zone);
                operations.add(
                        (rows, values) -> rows.withColumns(evaluator.evaluate(Slots.append(rows, values), step)));
            }
        }
        List<Expression> conditions = nodes.stream()
                .takeWhile(PlanNode.Filter.class::isInstance)
                .flatMap(filter -> Expressions.conjuncts(((PlanNode.Filter) filter).condition()).stream())
                .toList();
        search = new Search(scan, conditions, slots, zone);
    }

    public static Optional<RowPlan> of(Selection selection) {
        List<PlanNode> nodes = new ArrayList<>();
        PlanNode node = selection.plan().root();
        for (;
                node instanceof PlanNode.Filter || node instanceof PlanNode.Project;
                node = node.inputs().get(0)) {
            nodes.add(node);
        }
        return node instanceof PlanNode.Scan scan
                ? Optional.of(new RowPlan(selection, scan, Lists.reverse(nodes)))
                : Optional.empty();
    }

    public String relationId() {
        return scan.relationId();
    }

    /** Whether {@link #lookUp} can serve it, for parameters of these declared types. */
    public boolean isLookup(List<@Nullable Type> declared) {
        return search.isPossible() && !slots.rounds(declared);
    }

    /** The result for these parameters, if an index finds few enough rows. */
    public Optional<List<Delta>> lookUp(IndexedRows rows, List<@Nullable String> parameters, long clockMicros) {
        Delta values = slots.fill(parameters, zone);
        Delta found = search.find(rows, values, step.at(clockMicros));
        if (found == null) {
            return Optional.empty();
        }
        Delta result = apply(found.withColumns(found.columns(scan.columns())), values);
        if (result.size() == 0) {
            return Optional.of(List.of());
        }
        if (selection.order().isEmpty() && selection.limit() == null && selection.offset() == 0) {
            return Optional.of(List.of(visible(result)));
        }
        ResultRows ordered = new ResultRows(selection, ResultRows.MAX_BYTES);
        ordered.add(result);
        return Optional.of(ordered.finish());
    }

    /** The result of a plan without an order or parameters, of which each batch is read only when it is asked for. */
    public DeltaStream stream(
            FixedInput input, long clockMicros, Consumer<InputError> badInput, Runnable checkCancelled) {
        step.at(clockMicros);
        DeltaStream rows = input.read(scan.columns(), badInput);
        return new DeltaStream() {
            private long skipped;
            private long remaining = Objects.requireNonNullElse(selection.limit(), Long.MAX_VALUE);

            @Override
            public @Nullable Delta next() {
                checkCancelled.run();
                Delta read = remaining == 0 ? null : rows.next();
                if (read == null) {
                    return null;
                }
                Delta result = apply(read, Slots.NO_VALUES);
                int from = (int) Math.min(result.size(), selection.offset() - skipped);
                int count = (int) Math.min(result.size() - from, remaining);
                skipped += from;
                remaining -= count;
                return visible(
                        count == result.size()
                                ? result
                                : result.take(
                                        IntStream.range(from, from + count).toArray(), count));
            }

            @Override
            public void close() {
                rows.close();
            }
        };
    }

    private Delta apply(Delta input, Delta values) {
        Delta rows = input;
        for (BiFunction<Delta, Delta, Delta> operation : operations) {
            rows = operation.apply(rows, values);
        }
        return rows;
    }

    private Delta visible(Delta rows) {
        return rows.withColumns(rows.columns().subList(0, selection.visibleColumns()));
    }
}
