package io.freshet.sql;

import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;

/** The sources, tables and views that a query may read. */
public interface Relations {
    Relations NONE = new Relations() {
        @Override
        public Optional<RelationInfo> find(String schema, String name) {
            return Optional.empty();
        }

        @Override
        public RelationInfo byId(String id) {
            throw new NoSuchElementException(id);
        }

        @Override
        public List<RelationInfo> all() {
            return List.of();
        }
    };

    Optional<RelationInfo> find(String schema, String name);

    /** The relation with this id, which must exist. */
    RelationInfo byId(String id);

    List<RelationInfo> all();

    /** The plain view of this name. It is asked for before {@link #find}, and again for each view that a view reads. */
    default Optional<StoredQuery> plainView(String schema, String name) {
        return Optional.empty();
    }

    /** The SQL functions of this name, which differ in their parameters. */
    default List<StoredFunction> functions(String schema, String name) {
        return List.of();
    }

    /** Whether {@code $1} is planned as a call of that name, which takes the type that its place needs and cannot be run. */
    default boolean leavesParameters() {
        return false;
    }

    /** Takes what the user should know of how a query was understood. */
    default void notice(String message) {}
}
