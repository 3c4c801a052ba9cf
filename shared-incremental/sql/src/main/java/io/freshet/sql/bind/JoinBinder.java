package io.freshet.sql.bind;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.Spelling;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Type;
import io.freshet.sql.dialect.DialectRules;
import io.freshet.sql.dialect.Term;
import io.freshet.sql.syntax.Errors;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.jspecify.annotations.Nullable;

/** Binds the join of two inputs: its condition, and the names that are in reach after it. */
final class JoinBinder {
    private record Match(@Nullable Expression condition, List<Scope.Entry> entries) {}

    private final Binding binding;
    private final DialectRules dialect;

    JoinBinder(Binding binding) {
        this.binding = binding;
        dialect = binding.dialect();
    }

    /** The right input reads the left one, if at all, through the correlation. */
    Scope bind(SqlJoin join, Scope left, Scope right, Correlation correlation) {
        checkForm(join);
        checkNames(join, left, right);
        int width = left.node().types().size();
        Scope shifted = new Scope(
                dialect,
                right.node(),
                right.entries().stream().map(entry -> entry.shifted(width)).toList());
        SqlNode on = join.getCondition();
        Match match;
        if (join.isNatural()) {
            match = using(join, sharedNames(join, left, right), left, shifted);
        } else if (join.getConditionType() == JoinConditionType.USING) {
            match = using(join, (SqlNodeList) requireNonNull(on), left, shifted);
        } else {
            List<Scope.Entry> entries = ImmutableList.copyOf(Iterables.concat(left.entries(), shifted.entries()));
            Scope pairs = new Scope(dialect, Steps.join(left.node(), right.node(), JoinType.INNER, null), entries);
            match = new Match(on == null ? null : new ExpressionBinder(binding, pairs, "ON").condition(on), entries);
        }
        PlanNode node = new JoinPlans(binding, join, left.node(), right.node(), correlation).plan(match.condition());
        return new Scope(dialect, node, JoinPlans.onlyFilters(join) ? left.entries() : match.entries());
    }

    private static void checkForm(SqlJoin join) {
        int conditions = (join.isNatural() ? 1 : 0) + (join.getCondition() == null ? 0 : 1);
        switch (join.getJoinType()) {
            case COMMA, CROSS -> {
                if (conditions > 0) {
                    throw Errors.at(join, ErrorCode.SYNTAX, "CROSS JOIN takes no ON, USING or NATURAL");
                }
            }
            case INNER, LEFT, RIGHT, FULL, LEFT_SEMI_JOIN, LEFT_ANTI_JOIN -> {
                if (conditions != 1) {
                    throw Errors.at(join, ErrorCode.SYNTAX, "JOIN takes exactly one of ON, USING and NATURAL");
                }
            }
            default -> throw Errors.unsupported(join, join.getJoinType().name().replace('_', ' '));
        }
    }

    private void checkNames(SqlJoin join, Scope left, Scope right) {
        for (Scope.Range range : right.ranges()) {
            for (Scope.Range other : left.ranges()) {
                boolean schemasDiffer = range.schema() != null
                        && other.schema() != null
                        && !range.schema().equals(other.schema());
                if (!schemasDiffer && dialect.fold(range.name()).equals(dialect.fold(other.name()))) {
                    throw Errors.invalid(
                            join.getRight(),
                            "\"" + range.name() + "\" is in FROM more than once; give each an alias of its own");
                }
            }
        }
    }

    private static List<SqlNode> sharedNames(SqlJoin join, Scope left, Scope right) {
        return left.entries().stream()
                .filter(entry -> !entry.hidden() && !right.named(entry.name()).isEmpty())
                .<SqlNode>map(entry -> new SqlIdentifier(entry.name(), join.getParserPosition()))
                .toList();
    }

    /** Each pair of columns becomes one, and those come first. */
    private Match using(SqlJoin join, List<SqlNode> names, Scope left, Scope right) {
        List<Scope.Entry> entries = new ArrayList<>();
        Set<Scope.Entry> merged = new HashSet<>();
        List<Term> equalities = new ArrayList<>();
        for (SqlNode name : names) {
            Scope.Entry first = only(left, (SqlIdentifier) name, "left");
            Scope.Entry second = only(right, (SqlIdentifier) name, "right");
            if (!merged.add(first) || !merged.add(second)) {
                throw Errors.invalid(name, "column \"" + first.name() + "\" is given more than once");
            }
            List<Term> pair = List.of(first.term(), second.term());
            Type type = binding.commonType(pair, "column \"" + first.name() + "\": JOIN", name);
            equalities.add(binding.operator("=", pair, name));
            Term value =
                    switch (join.getJoinType()) {
                        case FULL -> binding.operator("coalesce", pair, name);
                        case RIGHT -> pair.get(1);
                        default -> pair.get(0);
                    };
            Term column = dialect.widensUsingColumns() ? binding.convert(value, type, name) : value;
            entries.add(new Scope.Entry(null, first.name(), column.expression(), column.detail(), false));
        }
        for (Scope.Entry entry : Iterables.concat(left.entries(), right.entries())) {
            entries.add(merged.contains(entry) ? entry.hide() : entry);
        }
        Expression condition =
                switch (equalities.size()) {
                    case 0 -> null;
                    case 1 -> equalities.get(0).expression();
                    default -> binding.operator("and", equalities, join).expression();
                };
        return new Match(condition, entries);
    }

    private static Scope.Entry only(Scope side, SqlIdentifier identifier, String which) {
        String name = identifier.getSimple();
        List<Scope.Entry> found = side.named(name);
        if (found.isEmpty()) {
            String hint = Spelling.hint(
                    name, side.entries().stream().map(Scope.Entry::name).toList());
            throw Errors.at(
                    identifier,
                    ErrorCode.NOT_FOUND,
                    "column \"%s\" does not exist on the %s of the join%s".formatted(name, which, hint));
        }
        if (found.size() > 1) {
            throw Errors.invalid(identifier, "column \"%s\" is ambiguous on the %s of the join".formatted(name, which));
        }
        return found.get(0);
    }
}
