package io.freshet.trino;

import io.freshet.sql.statement.ObjectKind;
import io.trino.spi.security.AccessDeniedException;
import java.util.Set;

/**
 * For Trino's own CREATE TABLE and DROP TABLE, where Trino has checked only the table's name. Its properties may not name
 * another table, a connection or a secret, as a connector cannot check the user's right to those.
 */
final class NewTableAccess extends PolicyAccess {
    NewTableAccess(Policy policy) {
        super(policy);
    }

    @Override
    public void check(Action action, ObjectKind kind, String schema, String name) {
        super.check(action, kind, schema, name);
        if (action == Action.SHOW) {
            throw unchecked(kind, schema, name);
        }
    }

    @Override
    public void checkSelect(String schema, String name, Set<String> columns) {
        throw unchecked(ObjectKind.TABLE, schema, name);
    }

    private static AccessDeniedException unchecked(ObjectKind kind, String schema, String name) {
        return new AccessDeniedException(
                "Cannot use %s %s.%s in CREATE TABLE; use system.execute, which checks your right to it"
                        .formatted(kind.noun(), schema, name));
    }
}
