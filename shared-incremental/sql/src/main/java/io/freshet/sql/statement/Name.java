package io.freshet.sql.statement;

import org.jspecify.annotations.Nullable;

/** The name of a relation, sink or connection, already folded to lower case unless it was quoted. */
public record Name(@Nullable String schema, String name) {
    public String schemaOr(String defaultSchema) {
        return schema == null ? defaultSchema : schema;
    }

    @Override
    public String toString() {
        return schema == null ? name : schema + "." + name;
    }
}
