package io.freshet.runtime.definition;

import io.freshet.iceberg.catalog.CatalogSpec;
import java.util.Objects;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Where an Iceberg table is.
 *
 * @param catalog absent for the deployment's own catalog
 * @param former where it may still be, in the middle of a rename
 */
public record TablePlace(
        @Nullable CatalogSpec catalog,
        String namespace,
        String name,
        @Nullable TablePlace former) {
    public TablePlace(@Nullable CatalogSpec catalog, String namespace, String name) {
        this(catalog, namespace, name, null);
    }

    public TablePlace movingFrom(@Nullable TablePlace other) {
        return new TablePlace(catalog, namespace, name, other);
    }

    public TableIdentifier identifier() {
        return TableIdentifier.of(Namespace.of(namespace), name);
    }

    /** Whether both name one table, whatever credentials they reach it with. */
    public boolean sameTable(TablePlace other, CatalogSpec own) {
        CatalogSpec mine = Objects.requireNonNullElse(catalog, own);
        CatalogSpec theirs = Objects.requireNonNullElse(other.catalog, own);
        return identifier().equals(other.identifier())
                && Objects.equals(mine.uri(), theirs.uri())
                && Objects.equals(mine.warehouse(), theirs.warehouse());
    }

    /** Whether this is in the deployment's own catalog, even if it spells that out. */
    public boolean isInOwnCatalog(CatalogSpec own) {
        return sameTable(new TablePlace(null, namespace, name), own);
    }

    @Override
    public String toString() {
        return namespace + "." + name;
    }
}
