package io.freshet.sql.rewrite;

import static io.freshet.sql.rewrite.Logical.call;
import static io.freshet.sql.rewrite.Logical.equal;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.plan.PlanNode;
import java.util.List;
import org.junit.jupiter.api.Test;

class OrFactoringTest {
    private final Tables tables = new Tables();
    private final Logical a = tables.stream("a", "k", "x", "y");
    private final Logical b = tables.stream("b", "k", "x", "y");

    @Test
    void anEqualityInEveryBranchIsTheJoinKey() {
        assertThat(keyOf(a.join(
                        b,
                        call(
                                "or",
                                call("and", equal("a.k", "b.k"), equal("a.x", 1)),
                                call("and", equal("b.x", 2), equal("a.k", "b.k"))))))
                .hasSize(1);
    }

    @Test
    void anEqualityInOneBranchIsNot() {
        assertThat(keyOf(a.join(b, call("or", call("and", equal("a.k", "b.k"), equal("a.x", 1)), equal("b.x", 2)))))
                .isEmpty();
    }

    private List<?> keyOf(Logical query) {
        PlanNode node = tables.optimize(query).root();
        while (!(node instanceof PlanNode.Join join)) {
            node = node.inputs().get(0);
        }
        return join.sides().get(0).key();
    }
}
