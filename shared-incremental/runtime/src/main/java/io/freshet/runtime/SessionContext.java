package io.freshet.runtime;

import io.freshet.engine.expression.HostFunctions;
import io.freshet.sql.Dialect;
import java.time.ZoneId;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a host fixes for a session.
 *
 * @param catalog the host's current catalog, which holds the names that give none; it may be another than the deployment's
 * @param schema where unqualified names are
 * @param timeZone the zone until a SET changes it
 * @param catalogNames the host's names for the deployment's catalog, which may lead a three-part name
 * @param functions how the host evaluates the calls that its dialect leaves to it
 */
public record SessionContext(
        Dialect dialect,
        String catalog,
        String schema,
        ZoneId timeZone,
        Set<String> catalogNames,
        Access access,
        @Nullable HostFunctions functions) {
    public static final SessionContext SHELL =
            new SessionContext(Dialect.POSTGRES, "freshet", "public", ZoneId.of("UTC"), Set.of("freshet"), Access.ALL);

    public SessionContext(
            Dialect dialect, String catalog, String schema, ZoneId timeZone, Set<String> catalogNames, Access access) {
        this(dialect, catalog, schema, timeZone, catalogNames, access, null);
    }

    public SessionContext withFunctions(HostFunctions hostFunctions) {
        return new SessionContext(dialect, catalog, schema, timeZone, catalogNames, access, hostFunctions);
    }
}
