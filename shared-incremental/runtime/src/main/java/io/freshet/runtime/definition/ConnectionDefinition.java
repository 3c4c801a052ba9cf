package io.freshet.runtime.definition;

import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.sql.statement.ObjectKind;

/** A named Iceberg catalog. */
public record ConnectionDefinition(Header header, CatalogSpec catalog) implements Definition {
    @Override
    public Definition named(Header newHeader) {
        return new ConnectionDefinition(newHeader, catalog);
    }

    @Override
    public ObjectKind kind() {
        return ObjectKind.CONNECTION;
    }
}
