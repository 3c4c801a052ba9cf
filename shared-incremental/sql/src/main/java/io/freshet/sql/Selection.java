package io.freshet.sql;

import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.SortKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query that runs once, and what is left for its caller to do with the plan's rows: sort them, skip and limit them,
 * and drop the columns that only the order needs.
 *
 * @param visibleColumns how many of the plan's leading columns are the result
 */
public record Selection(
        Plan plan,
        int visibleColumns,
        List<SortKey> order,
        long offset,
        @Nullable Long limit) {}
