package io.freshet.engine.rank;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.math.LongMath;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.operator.Operator;
import io.freshet.engine.operator.OperatorContext;
import io.freshet.engine.plan.OperatorSpec;
import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.plan.SortKey;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.time.ZoneId;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;

/**
 * The rows of each group whose rank is above {@code offset} and at most {@code offset + limit}. Rows that tie are ordered
 * by their encoded values, so the result does not depend on the order of arrival.
 *
 * <p>The one operand is passed on. Its key is the group, and is empty for ORDER BY … LIMIT. Its arguments are the columns
 * to order by, of which there may be none. DISTINCT ON is ROW_NUMBER with a limit of 1.
 *
 * @param order its columns are positions among the arguments
 * @param limit {@link #NO_LIMIT} for an OFFSET alone
 * @param numbered whether the rank is added as a BIGINT column, which costs more; not for WITH_TIES
 */
public record TopN(List<SortKey> order, Ranking ranking, long offset, long limit, boolean numbered)
        implements OperatorSpec {
    public static final long NO_LIMIT = Long.MAX_VALUE;

    /** How rows are counted. */
    public enum Ranking {
        /** Also a plain LIMIT and OFFSET. */
        ROW_NUMBER,
        RANK,
        DENSE_RANK,
        /** FETCH … WITH TIES: the offset counts rows, and the last row's peers are kept. */
        WITH_TIES
    }

    public TopN {
        checkArgument(offset >= 0 && limit >= 0, "negative offset %s or limit %s", offset, limit);
        checkArgument(!numbered || ranking != Ranking.WITH_TIES, "WITH TIES has no rank column");
    }

    /** The highest rank that is kept. */
    long last() {
        return LongMath.saturatedAdd(offset, limit);
    }

    String function() {
        return ranking.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public List<Field> addedColumns() {
        return numbered ? List.of(new Field(function(), Type.BIGINT)) : List.of();
    }

    @Override
    public Operator create(PlanNode.Operation node, OperatorContext context, ZoneId zone) {
        if (limit == 0) {
            return (step, inputs) -> {
                inputs.get(0).forEach(delta -> {});
                return DeltaStream.empty();
            };
        }
        if (Leaders.suits(this, node.operand(0))) {
            return new Leaders(this, node, context);
        }
        return numbered
                ? new NumberedTopRows(this, node.operand(0), context, zone)
                : new TopRows(this, node.operand(0), context);
    }

    @Override
    public boolean isAppendOnly(PlanNode.Operation node) {
        return false;
    }

    @Override
    public boolean isByKey() {
        return true;
    }

    @Override
    public boolean isUnique(PlanNode.Operation node, BitSet known, BiPredicate<Integer, BitSet> inputs) {
        int width = node.operand(0).input().types().size();
        return (ranking == Ranking.ROW_NUMBER
                        && (limit <= 1 || (numbered && known.get(width)))
                        && node.operand(0).key().stream().allMatch(known::get))
                || inputs.test(0, known.get(0, width));
    }

    @Override
    public String title(List<List<String>> arguments) {
        return "Top " + (limit == NO_LIMIT ? "rows" : String.valueOf(limit))
                + (offset == 0 ? "" : " after " + offset)
                + switch (ranking) {
                    case ROW_NUMBER -> "";
                    case WITH_TIES -> " with ties";
                    case RANK, DENSE_RANK -> " of " + function();
                }
                + (order.isEmpty()
                        ? ""
                        : order.stream()
                                .map(key -> arguments.get(0).get(key.column()) + (key.descending() ? " DESC" : ""))
                                .collect(Collectors.joining(", ", " by (", ")")));
    }

    @Override
    public String state(PlanNode.Operation node) {
        if (!node.operand(0).appendOnly() || last() == NO_LIMIT) {
            return "unbounded, every row";
        }
        return node.operand(0).key().isEmpty() && ranking == Ranking.ROW_NUMBER
                ? "bounded, the top rows"
                : "unbounded, the top rows of each group";
    }
}
