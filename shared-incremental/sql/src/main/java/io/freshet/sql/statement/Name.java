package io.freshet.sql.statement;

import org.apache.calcite.sql.SqlIdentifier;
import org.jspecify.annotations.Nullable;

/** The name of a relation, sink or connection, already folded to lower case unless it was quoted. */
public record Name(@Nullable String schema, String name) {
    /** The name that an identifier of one or two parts spells. */
    public static Name of(SqlIdentifier identifier) {
        return identifier.names.size() == 1
                ? new Name(null, identifier.names.get(0))
                : new Name(identifier.names.get(0), identifier.names.get(1));
    }

    public String schemaOr(String defaultSchema) {
        return schema == null ? defaultSchema : schema;
    }

    @Override
    public String toString() {
        return schema == null ? name : schema + "." + name;
    }
}
