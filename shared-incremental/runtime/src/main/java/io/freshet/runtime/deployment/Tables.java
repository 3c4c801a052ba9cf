package io.freshet.runtime.deployment;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.ControlTable;
import io.freshet.iceberg.catalog.Lake;
import io.freshet.iceberg.schema.TableLayout;
import io.freshet.runtime.Host;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.secret.Vault;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** The Iceberg tables that definitions name, in whatever catalog. Any thread may use it. */
public final class Tables implements AutoCloseable {
    /** The table property that holds the id of the definition for which a table was made. */
    private static final String OWNER = "freshet.created-for";

    private final Host host;
    private final CatalogSpec own;
    private final Vault vault;
    private final Map<CatalogSpec, Lake> lakes = new ConcurrentHashMap<>();

    Tables(Host host, CatalogSpec own, Vault vault) {
        this.vault = vault;
        this.host = host;
        this.own = own;
    }

    /** A catalog; the deployment's own if none is named. */
    public Lake lake(@Nullable CatalogSpec catalog) {
        CatalogSpec spec = Objects.requireNonNullElse(catalog, own);
        Lake lake = lakes.get(spec);
        if (lake != null) {
            return lake;
        }
        CatalogSpec unsealed = vault.unseal(spec);
        Lake opened = new Lake(host.openCatalog(unsealed), unsealed);
        Lake rival = lakes.putIfAbsent(spec, opened);
        if (rival == null) {
            return opened;
        }
        opened.close();
        return rival;
    }

    public Optional<Table> find(TablePlace place) {
        return lake(place.catalog()).load(place.identifier());
    }

    /** Whether a place in a catalog of another address may be in the deployment's own all the same. */
    public boolean mayBeOwn(TablePlace place, String deployment) {
        String control = ControlTable.nameOf(deployment).name();
        return isAlsoOwn(place) || isAlsoOwn(new TablePlace(place.catalog(), ControlTable.NAMESPACE, control));
    }

    /** A table that cannot be looked at may be. */
    private boolean isAlsoOwn(TablePlace place) {
        Optional<UUID> ours =
                find(new TablePlace(null, place.namespace(), place.name())).map(Table::uuid);
        try {
            return ours.isPresent() && ours.equals(find(place).map(Table::uuid));
        } catch (FreshetException e) {
            return true;
        }
    }

    /** The table as its catalog has it now. */
    public Table load(Definition.Located definition) {
        TablePlace place = definition.place();
        TablePlace former = place.former();
        // The rename may happen between the two looks.
        Optional<Table> table = former == null
                ? find(place)
                : findOwned(former, definition.id()).or(() -> findOwned(place, definition.id()));
        return table.orElseThrow(() -> new FreshetException(
                ErrorCode.NOT_FOUND,
                "the Iceberg table " + definition.place() + " of " + definition.title()
                        + " is no longer in its catalog"));
    }

    public void create(Definition.Stored definition, Schema columns, @Nullable List<Integer> key, TableLayout layout) {
        TablePlace place = definition.place();
        lake(place.catalog()).create(place.identifier(), columns, key, layout, Map.of(OWNER, definition.id()));
    }

    /** Removes a table, if it is still the one that was made for the definition. */
    public void drop(Definitions.Unowned table) {
        for (TablePlace place = table.place(); place != null; place = place.former()) {
            if (findOwned(place, table.id()).isPresent()) {
                lake(place.catalog()).drop(place.identifier());
            }
        }
    }

    /** Gives a table that is being renamed its new name, unless it has it. */
    void move(Definition.Stored definition) {
        TablePlace place = definition.place();
        TablePlace former = place.former();
        if (former != null && findOwned(former, definition.id()).isPresent()) {
            lake(place.catalog()).rename(former.identifier(), place.identifier());
        }
    }

    private Optional<Table> findOwned(TablePlace place, String id) {
        return find(place).filter(found -> id.equals(found.properties().get(OWNER)));
    }

    @Override
    public void close() {
        lakes.values().forEach(Lake::close);
    }
}
