package io.freshet.sql.rewrite;

import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.JoinSide;
import io.freshet.engine.time.IntervalJoin;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gives an ordered index to a join of two inputs whose condition keeps a time or an integer of one near that of the other.
 * It gives up if the band is open at one end and there is a key, by which a hash join finds few rows faster.
 */
final class IntervalJoins {
    private final ZoneId zone;

    /** The right column less the left one is within these; the ends of {@code long} stand for no limit. */
    private record Band(int left, int right, long least, long most) {
        Band and(Band other) {
            return new Band(left, right, Math.max(least, other.least), Math.min(most, other.most));
        }

        int ends() {
            return (least == Long.MIN_VALUE ? 0 : 1) + (most == Long.MAX_VALUE ? 0 : 1);
        }
    }

    private IntervalJoins(ZoneId zone) {
        this.zone = zone;
    }

    static PlanNode apply(PlanNode root, ZoneId zone) {
        return Nodes.bottomUp(root, new IntervalJoins(zone)::rewrite);
    }

    private PlanNode rewrite(PlanNode node) {
        if (node instanceof Join join && join.condition() != null) {
            return banded(join, join.condition()).orElse(node);
        }
        if (node instanceof PlanNode.Filter filter
                && filter.input() instanceof Join join
                && join.sides().size() == 2
                && Nodes.isInner(join)
                && join.condition() == null
                && Safety.isDeterministic(filter.condition())) {
            return banded(join, Expressions.renumber(filter.condition(), join.outputs()::get))
                    .orElse(node);
        }
        return node;
    }

    private Optional<PlanNode> banded(Join join, Expression condition) {
        int width = join.sides().get(0).input().types().size();
        Map<List<Integer>, Band> bands = new LinkedHashMap<>();
        Expressions.conjuncts(condition).stream()
                .flatMap(conjunct -> Comparison.of(conjunct).stream())
                .flatMap(comparison -> Stream.of(comparison, comparison.mirrored()))
                .flatMap(comparison -> band(comparison, width).stream())
                .forEach(band -> bands.merge(List.of(band.left, band.right), band, Band::and));
        return bands.values().stream()
                .max(Comparator.comparingInt(Band::ends))
                .filter(band -> band.ends() >= (join.partitionKey(0).isEmpty() ? 1 : 2))
                .map(band -> operation(join, condition, band, width));
    }

    private Optional<Band> band(Comparison comparison, int width) {
        Offset left = Offset.of(comparison.left(), zone).orElse(null);
        Offset right = Offset.of(comparison.right(), zone).orElse(null);
        if (left == null || right == null || left.column() >= width || right.column() < width) {
            return Optional.empty();
        }
        return Optional.of(new Band(
                left.column(),
                right.column(),
                comparison.operator().startsWith(">")
                        ? Long.MIN_VALUE
                        : LongMath.saturatedSubtract(left.least(), right.most()),
                comparison.operator().startsWith("<")
                        ? Long.MAX_VALUE
                        : LongMath.saturatedSubtract(left.most(), right.least())));
    }

    private static PlanNode operation(Join join, Expression condition, Band band, int width) {
        BitSet used = Expressions.columns(condition);
        List<Integer> left = IntStream.concat(
                        IntStream.of(band.left), used.stream().filter(column -> column < width))
                .distinct()
                .boxed()
                .toList();
        List<Integer> right = IntStream.concat(
                        IntStream.of(band.right), used.stream().filter(column -> column >= width))
                .distinct()
                .boxed()
                .toList();
        List<Integer> arguments = Stream.concat(left.stream(), right.stream()).toList();
        JoinSide first = join.sides().get(0);
        JoinSide second = join.sides().get(1);
        PlanNode node = new PlanNode.Operation(
                new IntervalJoin(
                        band.least == Long.MIN_VALUE ? null : band.least,
                        band.most == Long.MAX_VALUE ? null : band.most,
                        Expressions.renumber(condition, arguments::indexOf),
                        second.optional(),
                        first.optional()),
                new PlanNode.Operand(first.input(), first.key(), left, true),
                new PlanNode.Operand(
                        second.input(),
                        second.key(),
                        right.stream().map(column -> column - width).toList(),
                        true));
        return Nodes.project(node, Lists.transform(join.outputs(), Nodes.columns(node)::get));
    }
}
