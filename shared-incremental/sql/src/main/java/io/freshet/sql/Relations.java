package io.freshet.sql;

import java.util.List;
import java.util.Optional;

/** The sources, tables and views that a query may read. */
public interface Relations {
    Optional<RelationInfo> find(String schema, String name);

    /** The relation with this id, which must exist. */
    RelationInfo byId(String id);

    List<RelationInfo> all();
}
