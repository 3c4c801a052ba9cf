package io.freshet.sql.bind;

import io.freshet.sql.syntax.Limit;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;

/** Spells out a GROUP BY clause as the sets of keys that it groups by. */
final class GroupingSets {
    private static final int MOST_CUBED = 12;

    private final ToIntFunction<SqlNode> keys;

    /** The function gives the number of a key. */
    GroupingSets(ToIntFunction<SqlNode> keys) {
        this.keys = keys;
    }

    List<Set<Integer>> of(SqlNode element) {
        if (element instanceof SqlNodeList list) {
            return product(list, element);
        }
        List<SqlNode> operands = element instanceof SqlCall call ? call.getOperandList() : List.of();
        List<Set<Integer>> sets = new ArrayList<>();
        switch (element.getKind()) {
            case ROW -> sets.addAll(product(operands, element));
            case GROUP_BY_DISTINCT -> sets.addAll(new LinkedHashSet<>(product(operands, element)));
            case GROUPING_SETS -> {
                for (SqlNode operand : operands) {
                    sets.addAll(of(operand));
                    Limit.GROUPING_SETS.check(sets.size(), element);
                }
            }
            case ROLLUP -> {
                Limit.GROUPING_SETS.check(operands.size() + 1, element);
                sets.add(Set.of());
                operands.forEach(
                        operand -> sets.add(0, union(sets.get(0), of(operand).get(0))));
            }
            case CUBE -> {
                Limit.GROUPING_SETS.check(1 << Math.min(operands.size(), MOST_CUBED + 1), element);
                sets.add(Set.of());
                for (SqlNode operand : operands) {
                    Set<Integer> own = of(operand).get(0);
                    sets.addAll(0, sets.stream().map(set -> union(set, own)).toList());
                }
            }
            default -> sets.add(Set.of(keys.applyAsInt(element)));
        }
        return sets;
    }

    private List<Set<Integer>> product(List<SqlNode> elements, SqlNode place) {
        List<Set<Integer>> sets = List.of(Set.of());
        for (SqlNode element : elements) {
            List<Set<Integer>> own = of(element);
            Limit.GROUPING_SETS.check(sets.size() * own.size(), place);
            sets = sets.stream()
                    .flatMap(set -> own.stream().map(other -> union(set, other)))
                    .toList();
        }
        return sets;
    }

    private static Set<Integer> union(Set<Integer> first, Set<Integer> second) {
        Set<Integer> both = new TreeSet<>(first);
        both.addAll(second);
        return both;
    }
}
