package io.freshet.sql;

import io.freshet.engine.expression.HostFunctions;
import java.time.ZoneId;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a query's meaning depends on besides its text and its relations.
 *
 * @param catalog the host's current catalog, which holds the relations that name none
 * @param catalogNames the host's names for the one catalog that a query may read
 * @param functions where Spark's dialect sends the calls that it does not answer itself
 */
public record QueryContext(
        Dialect dialect,
        String catalog,
        String schema,
        ZoneId zone,
        Set<String> catalogNames,
        @Nullable HostFunctions functions) {
    /** The name of the catalog where no host gives it another. */
    public static final String CATALOG = "freshet";

    public static QueryContext of(Dialect dialect, String schema, ZoneId zone) {
        return new QueryContext(dialect, CATALOG, schema, zone, Set.of(CATALOG), null);
    }
}
