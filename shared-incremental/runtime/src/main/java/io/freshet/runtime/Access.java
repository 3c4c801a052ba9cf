package io.freshet.runtime;

import io.freshet.sql.statement.ObjectKind;
import java.util.Set;

/** What a session's user may do. The defaults allow everything; a check throws to refuse. */
public interface Access {
    Access ALL = new Access() {};

    /** What a statement does to an object, other than reading it. */
    enum Action {
        CREATE,
        DROP,
        ALTER,
        REFRESH,
        SHOW,
        INSERT,
        UPDATE,
        DELETE
    }

    default void check(Action action, ObjectKind kind, String schema, String name) {}

    /** Checks a query's use of a relation or a system table. */
    default void checkSelect(String schema, String name, Set<String> columns) {}

    default void checkCreateSchema(String schema) {}

    default void checkDropSchema(String schema) {
        checkCreateSchema(schema);
    }

    /** Checks a file, folder, warehouse or catalog address that a statement names, and that this process would open. */
    default void checkLocation(String location) {}

    /** Whether listings and {@code system.relations} show the object. */
    default boolean isVisible(String schema, String name) {
        return true;
    }
}
