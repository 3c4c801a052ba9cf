package io.freshet.runtime;

import io.freshet.engine.data.Delta;
import io.freshet.sql.Relations;
import java.util.Optional;

/** Relations and functions that a host adds for one query. They hide the deployment's of the same name. */
public interface HostRelations extends Relations {
    /** The rows of the relation with this id, if it is one of these. */
    Optional<Delta> rows(String id);
}
