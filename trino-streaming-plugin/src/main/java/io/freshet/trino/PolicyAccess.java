package io.freshet.trino;

import io.freshet.runtime.Access;
import io.freshet.sql.statement.ObjectKind;
import java.util.Set;
import org.apache.iceberg.actions.Action;

/** The checks that hold for every user. They are all that Trino's own statements need, as Trino has checked the user. */
class PolicyAccess implements Access {
    private final Policy policy;

    PolicyAccess(Policy policy) {
        this.policy = policy;
    }

    @Override
    public void check(Action action, ObjectKind kind, String schema, String name) {
        policy.checkNotControl(schema);
    }

    @Override
    public void checkSelect(String schema, String name, Set<String> columns) {
        if (Policy.isControl(schema)) {
            policy.checkStorageAccess(schema + "." + name);
        }
    }

    @Override
    public void checkLocation(String location) {
        policy.checkLocation(location);
    }
}
