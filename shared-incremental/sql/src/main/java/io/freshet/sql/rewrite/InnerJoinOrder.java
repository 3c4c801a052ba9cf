package io.freshet.sql.rewrite;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.PlanNode.Join;
import io.freshet.engine.plan.PlanNode.JoinSide;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Arranges the inputs of a tree of inner joins. All inputs that share a key form one join, and the smallest such group
 * goes first, because its result is what the next join must store. Ties go by the order of the query's text.
 *
 * <p>A safe condition is applied as soon as its columns have met. The others wait, in their order, until every input has
 * been joined. Expressions here number the columns of all inputs in a row.
 */
final class InnerJoinOrder {
    /** Some inputs, already joined. */
    private record Part(PlanNode node, List<Integer> columns) {
        boolean covers(Expression expression) {
            return Expressions.columns(expression).stream().allMatch(columns::contains);
        }

        boolean touches(Expression expression) {
            return Expressions.columns(expression).stream().anyMatch(columns::contains);
        }

        Expression localize(Expression expression) {
            return Expressions.renumber(expression, columns::indexOf);
        }

        Optional<Expression> firstOf(Set<Expression> equalValues) {
            return equalValues.stream().filter(this::covers).findFirst();
        }
    }

    private final List<Part> parts = new ArrayList<>();
    private final List<Expression> pending = new ArrayList<>();
    private final EqualValues wanted = new EqualValues();
    private final EqualValues enforced = new EqualValues();
    private int width;

    /** Adds an input, and gives references to its columns. */
    List<Expression> addInput(PlanNode input) {
        int from = width;
        width += input.types().size();
        parts.add(new Part(input, Nodes.range(from, width)));
        return Nodes.columns(input).stream()
                .map(column -> Expressions.shift(column, from))
                .toList();
    }

    /** Adds a deterministic condition. */
    void addCondition(Expression conjunct) {
        pending.add(conjunct);
        Equality.of(conjunct)
                .filter(Equality::isSafe)
                .ifPresent(equality -> wanted.add(equality.left(), equality.right()));
    }

    PlanNode build(List<Expression> outputs) {
        parts.replaceAll(part -> filtered(part, Safety::isSafe));
        while (parts.size() > 1) {
            if (!joinSmallestGroup()) {
                joinWithoutSafeKey();
            }
        }
        Part all = filtered(parts.get(0), conjunct -> true);
        return Nodes.project(all.node, outputs.stream().map(all::localize).toList());
    }

    private boolean joinSmallestGroup() {
        List<Part> group = wanted.classes().stream()
                .map(values -> parts.stream()
                        .filter(part -> part.firstOf(values).isPresent())
                        .toList())
                .filter(sharing -> sharing.size() > 1)
                .min(Comparator.comparingInt(List::size))
                .map(this::mostCloselyLinked)
                .orElse(List.of());
        if (group.isEmpty()) {
            return false;
        }
        List<List<Expression>> key = wanted.classes().stream()
                .map(values -> group.stream()
                        .flatMap(part -> part.firstOf(values).stream())
                        .toList())
                .filter(values -> values.size() == group.size())
                .toList();
        join(group, key);
        return true;
    }

    /** Those of a group that share a further value go first. On the group's key alone, most of their pairs would be dropped. */
    private List<Part> mostCloselyLinked(List<Part> group) {
        return wanted.classes().stream()
                .map(values -> group.stream()
                        .filter(part -> part.firstOf(values).isPresent())
                        .toList())
                .filter(sharing -> sharing.size() > 1 && sharing.size() < group.size())
                .findFirst()
                .map(this::mostCloselyLinked)
                .orElse(group);
    }

    /** Joins the first two parts that a condition links, on an equality that can fail if there is one; else all of them. */
    private void joinWithoutSafeKey() {
        List<Part> pair = pending.stream()
                .map(conjunct -> parts.stream()
                        .filter(part -> part.touches(conjunct))
                        .limit(2)
                        .toList())
                .filter(linked -> linked.size() == 2)
                .findFirst()
                .orElse(List.of());
        if (pair.isEmpty()) {
            join(List.copyOf(parts), List.of());
            return;
        }
        for (int index = 0; index < pending.size(); index++) {
            Optional<Equality> key = Equality.of(pending.get(index))
                    .flatMap(equality -> equality.between(pair.get(0)::covers, pair.get(1)::covers));
            if (key.isPresent()) {
                Set<Expression> earlier = Set.copyOf(pending.subList(0, index));
                List<Part> guarded = pair.stream()
                        .map(part -> filtered(part, earlier::contains))
                        .toList();
                join(guarded, List.of(List.of(key.get().left(), key.get().right())));
                return;
            }
        }
        join(pair, List.of());
    }

    /**
     * Puts one part in the place of several.
     *
     * @param key for each column of the key, its value in each of the parts
     */
    private void join(List<Part> group, List<List<Expression>> key) {
        List<JoinSide> sides = new ArrayList<>();
        List<Integer> outputs = new ArrayList<>();
        List<Integer> columns = new ArrayList<>();
        int offset = 0;
        for (int index = 0; index < group.size(); index++) {
            Part part = group.get(index);
            List<Expression> own = new ArrayList<>();
            for (List<Expression> values : key) {
                own.add(part.localize(values.get(index)));
                enforced.add(values.get(0), values.get(index));
            }
            JoinSide side = Nodes.keyedSide(part.node, own, false);
            sides.add(side);
            outputs.addAll(Nodes.range(offset, offset + part.columns.size()));
            columns.addAll(part.columns);
            offset += side.input().types().size();
        }
        pending.removeIf(
                conjunct -> Equality.of(conjunct).filter(enforced::implies).isPresent());
        Set<List<Integer>> joined =
                group.stream().map(Part::columns).collect(Collectors.toCollection(Sets::newIdentityHashSet));
        int first = Iterables.indexOf(parts, part -> joined.contains(part.columns));
        parts.removeIf(part -> joined.contains(part.columns));
        parts.add(first, filtered(new Part(new Join(0, sides, null, outputs), columns), Safety::isSafe));
    }

    /** Applies the chosen ones of the pending conditions that read only this part. */
    private Part filtered(Part part, Predicate<Expression> chosen) {
        Predicate<Expression> applies = chosen.and(part::covers);
        List<Expression> conjuncts =
                pending.stream().filter(applies).map(part::localize).toList();
        pending.removeIf(applies);
        return new Part(Nodes.filter(part.node, conjuncts), part.columns);
    }
}
