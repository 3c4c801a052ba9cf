package io.freshet.sql.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import java.util.List;
import org.junit.jupiter.api.Test;

class SinkPlansTest {
    private final Tables tables = new Tables();
    private final Logical events = tables.stream("e", "k", "x");
    private final Plan counts = tables.optimize(events.group(List.of("e.k"), "count"));

    @Test
    void aKeyKnownToBeUniqueNeedsNoOperator() {
        Plan wider = SinkPlans.upsert(counts, List.of(1, 0));

        assertThat(SinkPlans.upsert(counts, null)).isEqualTo(counts);
        assertThat(wider.root()).isEqualTo(counts.root());
        assertThat(wider.key()).containsExactly(1, 0);
    }

    @Test
    void aSecondKeyOfTheQueryIsKnownToBeUnique() {
        Logical query = tables.table("s", "id").join(tables.table("t", "id"), Logical.equal("s.id", "t.id"));

        assertThat(SinkPlans.isUnique(tables.optimize(query), List.of(1))).isTrue();
    }

    @Test
    void anyOtherKeyKeepsTheLatestRow() {
        Plan plan = SinkPlans.upsert(counts, List.of(1));

        assertThat(plan.root()).isEqualTo(new PlanNode.LatestByKey(2, counts.root(), List.of(1), false));
        assertThat(plan.key()).containsExactly(1);
        assertThat(SinkPlans.upsert(tables.optimize(events), List.of(0)).appendOnly())
                .isFalse();
    }

    @Test
    void anUpsertWithNoKeyAtAllIsRefused() {
        assertThatThrownBy(() -> SinkPlans.upsert(tables.optimize(events), null))
                .hasMessageContaining("primary_key");
    }

    @Test
    void aHistoryIsAppendOnlyAndMarkedOnRequest() {
        Plan marked = SinkPlans.history(counts, true);

        assertThat(marked.root()).isEqualTo(new PlanNode.History(2, counts.root(), List.of(0), true));
        assertThat(marked.schema().names()).containsExactly("e.k", "count", "_op", "_epoch");
        assertThat(marked.appendOnly()).isTrue();
        assertThat(SinkPlans.history(counts, false).schema()).isEqualTo(counts.schema());
    }

    @Test
    void aHistoryRefusesAColumnNamedLikeItsMarks() {
        Plan clashing = tables.optimize(events.named(List.of("k", "_op")));

        assertThatThrownBy(() -> SinkPlans.history(clashing, true)).hasMessageContaining("\"_op\"");
    }
}
