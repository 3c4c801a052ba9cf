package io.freshet.sql.rewrite;

import com.google.common.math.LongMath;
import io.freshet.engine.aggregate.Aggregations;
import io.freshet.engine.plan.AggregateCall;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Expression.ColumnRef;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Aggregate;
import io.freshet.engine.plan.PlanNode.Operand;
import io.freshet.engine.plan.PlanNode.Operation;
import io.freshet.engine.time.FixedWindows;
import io.freshet.engine.time.PartialAggregate;
import io.freshet.engine.time.SessionTotals;
import io.freshet.engine.time.SessionWindows;
import io.freshet.engine.type.Type;
import io.freshet.sql.Relations;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Combines each step's rows where they are, before the exchange of an aggregate. It gives up unless the input is
 * append-only and the calls have {@link TwoPhases}. It needs a labelled plan, and leaves one to be labelled again.
 *
 * <p>If the groups are hopping windows, rows are combined by the panes that the windows share, and only the results are
 * copied. If they are sessions, rows are combined by stretches of one gap, within which no session can end, and the
 * sessions keep those results and no rows.
 */
final class PartialAggregation {
    private final TwoPhases phases;
    private final Aggregate aggregate;
    private final Projected input;

    private PartialAggregation(TwoPhases phases) {
        this.phases = phases;
        aggregate = phases.aggregate();
        input = Projected.of(aggregate.input());
    }

    static PlanNode apply(PlanNode root, Relations relations, ZoneId zone) {
        return Nodes.bottomUp(
                root,
                node -> node instanceof Aggregate aggregate
                        ? TwoPhases.of(aggregate)
                                .flatMap(phases ->
                                        new PartialAggregation(phases).rewrite(new Watermarks(relations, zone)))
                                .orElse(node)
                        : node);
    }

    private Optional<PlanNode> rewrite(Watermarks watermarks) {
        if (input.core() instanceof Operation windows
                && windows.operands().size() == 1
                && windows.operand(0).appendOnly()
                && (windows.spec() instanceof FixedWindows || windows.spec() instanceof SessionWindows)
                && groupsByWindow(windows)) {
            if (windows.spec() instanceof FixedWindows hop && hop.size() > hop.slide()) {
                return Optional.of(byPanes(windows, hop));
            }
            if (windows.spec() instanceof SessionWindows sessions && groupsBySession(windows)) {
                return Optional.of(bySessions(windows, sessions));
            }
        }
        if (!aggregate.appendOnlyInput()) {
            return Optional.empty();
        }
        // The aggregate frees its groups by the first part of its key that has a watermark.
        Set<Integer> bounded = watermarks.of(aggregate.input()).keySet();
        Integer time =
                aggregate.key().stream().filter(bounded::contains).findFirst().orElse(null);
        int keyWidth = aggregate.key().size();
        return Optional.of(phases.finish(
                combine(aggregate.input(), aggregate.key(), phases.partials(), time),
                Nodes.range(0, keyWidth),
                keyWidth));
    }

    /** Whether the windows' ends are in the key as they are, and are read nowhere else. */
    private boolean groupsByWindow(Operation windows) {
        return aggregate.key().stream().anyMatch(column -> !isPlain(column, windows))
                && aggregate.key().stream()
                        .allMatch(column ->
                                isPlain(column, windows) || input.columns().get(column) instanceof ColumnRef)
                && phases.partials().stream()
                        .flatMap(call -> call.columns().stream())
                        .allMatch(column -> isPlain(column, windows));
    }

    private boolean groupsBySession(Operation windows) {
        List<Expression> own = Nodes.columns(windows);
        return plainKey(windows).stream()
                        .map(input.columns()::get)
                        .collect(Collectors.toSet())
                        .equals(windows.operand(0).key().stream().map(own::get).collect(Collectors.toSet()))
                && windows.operand(0).keyTypes().stream().noneMatch(Aggregations::hasManyForms);
    }

    /** Whether a column of the aggregate's input does not depend on the window. */
    private boolean isPlain(int column, Operation windows) {
        return Expressions.readsOnly(
                input.columns().get(column), 0, windows.inputs().get(0).types().size());
    }

    private List<Integer> plainKey(Operation windows) {
        return aggregate.key().stream()
                .filter(column -> isPlain(column, windows))
                .toList();
    }

    private PlanNode byPanes(Operation windows, FixedWindows hop) {
        long pane = LongMath.gcd(hop.slide(), hop.size());
        PlanNode parts = combineBySlices(windows, new FixedWindows(pane, pane, hop.offset(), hop.type()), false);
        int slice = plainKey(windows).size();
        PlanNode copies = new Operation(hop, new Operand(parts, List.of(), List.of(slice), true));
        return phases.finish(copies, key(windows, parts.types().size()), slice + 1);
    }

    private PlanNode bySessions(Operation windows, SessionWindows sessions) {
        long gap = sessions.gap();
        PlanNode parts = combineBySlices(windows, new FixedWindows(gap, gap, 0, sessions.type()), true);
        int slice = plainKey(windows).size();
        List<AggregateCall> merges = new ArrayList<>();
        for (AggregateCall partial : phases.partials()) {
            merges.add(TwoPhases.merging(partial, merges.size(), partial.type()));
        }
        PlanNode merged = new Operation(
                new SessionTotals(
                        gap, sessions.type(), List.copyOf(parts.types().subList(0, slice)), merges),
                new Operand(
                        parts,
                        Nodes.range(0, slice),
                        Nodes.range(slice + 1, parts.types().size()),
                        false));
        return phases.finish(merged, key(windows, slice), slice + 2);
    }

    /** Rows of the plain key, a slice's start, the least and greatest time if asked for, and the partial results. */
    private PlanNode combineBySlices(Operation windows, FixedWindows slices, boolean withTimes) {
        PlanNode rows = windows.inputs().get(0);
        int time = input.columns().size();
        List<Expression> columns = new ArrayList<>();
        for (int column = 0; column < time; column++) {
            columns.add(
                    isPlain(column, windows)
                            ? input.columns().get(column)
                            : new Expression.Literal(null, Type.BOOLEAN));
        }
        columns.add(Nodes.columns(rows).get(windows.operand(0).arguments().get(0)));
        PlanNode sliced =
                new Operation(slices, new Operand(Nodes.project(rows, columns), List.of(), List.of(time), true));
        List<AggregateCall> calls = new ArrayList<>();
        if (withTimes) {
            calls.add(new AggregateCall("min", List.of(time), false, null, slices.type()));
            calls.add(new AggregateCall("max", List.of(time), false, null, slices.type()));
        }
        calls.addAll(phases.partials());
        List<Integer> key = new ArrayList<>(plainKey(windows));
        key.add(time + 1);
        return combine(sliced, key, calls, time);
    }

    /** The aggregate's key among columns that start with the plain key, and have the window's start and end here. */
    private List<Integer> key(Operation windows, int start) {
        int width = windows.inputs().get(0).types().size();
        return aggregate.key().stream()
                .map(column -> isPlain(column, windows)
                        ? plainKey(windows).indexOf(column)
                        : start + ((ColumnRef) input.columns().get(column)).index() - width)
                .toList();
    }

    private static PlanNode combine(
            PlanNode rows, List<Integer> key, List<AggregateCall> calls, @Nullable Integer time) {
        List<Integer> arguments = Stream.of(
                        Stream.ofNullable(time), key.stream(), calls.stream().flatMap(call -> call.columns().stream()))
                .flatMap(columns -> columns)
                .distinct()
                .toList();
        return new Operation(
                new PartialAggregate(
                        arguments.stream().map(rows.types()::get).toList(),
                        key.stream().map(arguments::indexOf).toList(),
                        calls.stream()
                                .map(call -> call.renumbered(arguments::indexOf))
                                .toList(),
                        time != null),
                new Operand(rows, List.of(), arguments, false));
    }
}
