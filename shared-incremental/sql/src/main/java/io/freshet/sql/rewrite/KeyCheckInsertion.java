package io.freshet.sql.rewrite;

import static com.google.common.base.Preconditions.checkArgument;

import io.freshet.engine.plan.PlanNode;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.Relations;
import java.util.List;

/** Checks the key of every table whose key an outside writer could break, before any filter hides a duplicate. */
final class KeyCheckInsertion {
    private KeyCheckInsertion() {}

    static PlanNode apply(PlanNode root, Relations relations) {
        return Nodes.bottomUp(root, node -> node instanceof PlanNode.Scan scan ? checked(scan, relations) : node);
    }

    private static PlanNode checked(PlanNode.Scan scan, Relations relations) {
        RelationInfo relation = relations.byId(scan.relationId());
        List<Integer> key = relation.key();
        if (!relation.checkKey() || key == null) {
            return scan;
        }
        checkArgument(scan.columns().containsAll(key), "A scan of %s lacks its key", relation.name());
        return new PlanNode.KeyCheck(
                0, scan, key.stream().map(scan.columns()::indexOf).toList(), relation.name());
    }
}
