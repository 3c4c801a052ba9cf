package io.freshet.sql.rewrite;

import io.freshet.engine.expression.Functions;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.rank.TopN;
import io.freshet.engine.window.WindowFunctions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Makes a top-N of a filter that bounds {@code row_number}, {@code rank} or {@code dense_rank} from above by a constant. It
 * gives up if the same window has another call, which may need the rows past the bound.
 */
final class RankFilters {
    private static final Map<String, TopN.Ranking> RANKINGS = Map.of(
            "row_number", TopN.Ranking.ROW_NUMBER, "rank", TopN.Ranking.RANK, "dense_rank", TopN.Ranking.DENSE_RANK);

    private RankFilters() {}

    static PlanNode apply(PlanNode root) {
        return Nodes.bottomUp(root, RankFilters::rewrite);
    }

    private static PlanNode rewrite(PlanNode node) {
        if (!(node instanceof PlanNode.Filter filter
                && filter.input() instanceof PlanNode.Operation operation
                && operation.spec() instanceof WindowFunctions window
                && window.calls().size() == 1)) {
            return node;
        }
        TopN.Ranking ranking = RANKINGS.get(window.calls().get(0).function());
        Expression rank = Nodes.columns(operation).get(operation.types().size() - 1);
        long skipped = 0;
        long last = TopN.NO_LIMIT;
        List<Expression> others = new ArrayList<>();
        for (Expression conjunct : Expressions.conjuncts(filter.condition())) {
            Comparison test = Comparison.of(conjunct).stream()
                    .flatMap(found -> Stream.of(found, found.mirrored()))
                    .filter(found -> found.left().equals(rank))
                    .findFirst()
                    .orElse(null);
            if (test == null || !(test.right() instanceof Expression.Literal literal) || literal.text() == null) {
                others.add(conjunct);
                continue;
            }
            long bound = Math.max(0, Long.parseLong(literal.text().strip()));
            if (!test.operator().startsWith(">")) {
                last = Math.min(last, test.operator().equals("<") ? bound - 1 : bound);
            }
            if (!test.operator().startsWith("<")) {
                skipped = Math.max(skipped, test.operator().equals(">") ? bound : bound - 1);
            }
        }
        if (ranking == null || last == TopN.NO_LIMIT) {
            return node;
        }
        TopN top = new TopN(window.order(), ranking, skipped, Math.max(0, last - skipped), true);
        PlanNode ranked = new PlanNode.Operation(top, operation.operand(0));
        List<Expression> columns = new ArrayList<>(Nodes.columns(ranked));
        columns.add(Functions.cast(columns.remove(columns.size() - 1), rank.type()));
        return Nodes.filter(Nodes.project(ranked, columns), others);
    }
}
