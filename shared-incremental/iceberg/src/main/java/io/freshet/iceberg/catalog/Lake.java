package io.freshet.iceberg.catalog;

import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Schema;
import io.freshet.iceberg.schema.IcebergTypes;
import io.freshet.iceberg.schema.TableLayout;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An open catalog. Any thread may use it and its tables. A call that fails throws a {@link FreshetException} with the
 * catalog's address.
 */
public final class Lake implements AutoCloseable {
    /** Set to a table's location when that folder was made for it, so that all in it goes with the table. */
    private static final String OWN_FOLDER = "freshet.own-folder";

    private static final Logger LOG = LoggerFactory.getLogger(Lake.class);
    private static final int LONGEST_FOLDER_NAME = 64;
    private static final Map<String, String> DEFAULT_PROPERTIES = Map.of(
            TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
            TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "100",
            TableProperties.MANIFEST_MIN_MERGE_COUNT, "16");

    private final Catalog catalog;
    private final CatalogSpec spec;
    private final @Nullable Transactions transactions;

    /** Takes over a catalog that the spec opened, and closes it in the end. */
    public Lake(Catalog catalog, CatalogSpec spec) {
        this.catalog = catalog;
        this.spec = spec;
        transactions = GuardedTransactions.of(catalog, spec);
    }

    public static Lake open(CatalogSpec spec) {
        return new Lake(spec.open(), spec);
    }

    public Catalog catalog() {
        return catalog;
    }

    public CatalogSpec spec() {
        return spec;
    }

    /** The way to change several tables at once, which the embedded, JDBC and REST catalogs have. */
    public Optional<Transactions> transactions() {
        return Optional.ofNullable(transactions);
    }

    /** Checks that the catalog answers, and that a local warehouse is or can be a folder. It changes nothing. */
    public void check() {
        if (spec.flavor() != CatalogSpec.Flavor.REST
                && spec.warehouse() != null
                && LocalFileIO.handles(spec.warehouse())) {
            Path existing = LocalFileIO.pathOf(spec.warehouse());
            while (!Files.exists(existing) && existing.getParent() != null) {
                existing = existing.getParent();
            }
            if (!Files.isDirectory(existing)) {
                throw new FreshetException(
                        ErrorCode.INVALID_OPTION, "cannot use " + spec + ": " + existing + " is not a folder");
            }
        }
        try {
            catalog.tableExists(TableIdentifier.of(ControlTable.NAMESPACE, "probe"));
        } catch (NoSuchNamespaceException | ForbiddenException e) {
            LOG.debug("The catalog answers, if not about our namespace", e);
        } catch (RuntimeException e) {
            throw spec.failure("connect to", e);
        }
    }

    public Optional<Table> load(TableIdentifier identifier) {
        try {
            Table table = GuardedOperations.lookUp(() -> catalog.loadTable(identifier));
            // A name such as "files" may resolve to another table's metadata.
            return table instanceof HasTableOperations ? Optional.of(guard(table, identifier)) : Optional.empty();
        } catch (NoSuchTableException | NoSuchNamespaceException e) {
            return Optional.empty();
        } catch (RuntimeException e) {
            throw spec.failure("read table \"" + identifier + "\" from", e);
        }
    }

    /** Creates a table that is neither partitioned nor sorted. */
    public Table create(
            TableIdentifier identifier,
            Schema schema,
            @Nullable List<Integer> key,
            int formatVersion,
            Map<String, String> properties) {
        return create(identifier, schema, key, TableLayout.plain(formatVersion), properties);
    }

    /**
     * Creates a table, and its namespace if that is missing.
     *
     * @param key as for {@link IcebergTypes#toIceberg}
     * @throws FreshetException with {@link ErrorCode#ALREADY_EXISTS} if the name is taken
     */
    public Table create(
            TableIdentifier identifier,
            Schema schema,
            @Nullable List<Integer> key,
            TableLayout layout,
            Map<String, String> properties) {
        org.apache.iceberg.Schema columns = IcebergTypes.toIceberg(schema, key);
        Map<String, String> all = new HashMap<>(DEFAULT_PROPERTIES);
        all.putAll(properties);
        all.put(TableProperties.FORMAT_VERSION, Integer.toString(layout.formatVersion()));
        try {
            createNamespace(identifier.namespace());
            return guard(createInFreshFolder(identifier, columns, layout, all), identifier);
        } catch (AlreadyExistsException e) {
            throw new FreshetException(
                    ErrorCode.ALREADY_EXISTS, "table \"" + identifier + "\" already exists in " + spec, e);
        } catch (RuntimeException e) {
            throw spec.failure("create table \"" + identifier + "\" in", e);
        }
    }

    public boolean hasSchema(String name) {
        try {
            return catalog instanceof SupportsNamespaces namespaces && namespaces.namespaceExists(Namespace.of(name));
        } catch (RuntimeException e) {
            throw spec.failure("look for schema \"" + name + "\" in", e);
        }
    }

    /** Makes a namespace of one level, unless it is there. */
    public void createSchema(String name) {
        try {
            createNamespace(Namespace.of(name));
        } catch (RuntimeException e) {
            throw spec.failure("create schema \"" + name + "\" in", e);
        }
    }

    public List<String> schemaNames() {
        try {
            return catalog instanceof SupportsNamespaces namespaces
                    ? Lists.transform(namespaces.listNamespaces(), Namespace::toString)
                    : List.of();
        } catch (RuntimeException e) {
            throw spec.failure("list the schemas of", e);
        }
    }

    public List<String> tableNames(String schema) {
        try {
            return Lists.transform(catalog.listTables(Namespace.of(schema)), TableIdentifier::name);
        } catch (RuntimeException e) {
            throw spec.failure("list schema \"" + schema + "\" in", e);
        }
    }

    /** Removes a namespace that has no tables. */
    public void dropSchema(String name) {
        try {
            if (catalog instanceof SupportsNamespaces namespaces) {
                namespaces.dropNamespace(Namespace.of(name));
            }
        } catch (RuntimeException e) {
            throw spec.failure("drop schema \"" + name + "\" from", e);
        }
    }

    /** Gives a table another name, making its namespace if that is missing. */
    public void rename(TableIdentifier from, TableIdentifier to) {
        try {
            createNamespace(to.namespace());
            catalog.renameTable(from, to);
        } catch (RuntimeException e) {
            throw spec.failure("rename table \"" + from + "\" in", e);
        }
    }

    /** Removes a table and its files, if it is there. */
    public void drop(TableIdentifier identifier) {
        Table table = load(identifier).orElse(null);
        if (table == null) {
            return;
        }
        String folder = table.location();
        boolean ownFolder = folder.equals(table.properties().get(OWN_FOLDER));
        try {
            if (ownFolder && table.io() instanceof SupportsPrefixOperations io) {
                catalog.dropTable(identifier, false);
                io.deletePrefix(folder + "/");
            } else {
                catalog.dropTable(identifier, true);
            }
        } catch (RuntimeException e) {
            throw spec.failure("drop table \"" + identifier + "\" from", e);
        }
    }

    @Override
    public void close() {
        if (catalog instanceof Closeable closeable) {
            try {
                closeable.close();
            } catch (IOException e) {
                LOG.warn("Could not close {}", spec, e);
            }
        }
    }

    private Table guard(Table table, TableIdentifier identifier) {
        if (table.io() instanceof WarehouseFileIO files) {
            files.renewFrom(() -> catalog.loadTable(identifier).io());
        }
        return new BaseTable(
                new GuardedOperations(((HasTableOperations) table).operations(), spec, identifier, transactions),
                table.name(),
                report -> {});
    }

    private void createNamespace(Namespace namespace) {
        if (catalog instanceof SupportsNamespaces namespaces && !namespaces.namespaceExists(namespace)) {
            try {
                namespaces.createNamespace(namespace, new HashMap<>());
            } catch (RuntimeException e) {
                // Catalogs differ in what they throw at the loser of a race.
                if (!namespaces.namespaceExists(namespace)) {
                    throw e;
                }
            }
        }
    }

    private Table createInFreshFolder(
            TableIdentifier identifier,
            org.apache.iceberg.Schema columns,
            TableLayout layout,
            Map<String, String> properties) {
        Supplier<Catalog.TableBuilder> builder = () -> catalog.buildTable(identifier, columns)
                .withPartitionSpec(layout.partitioning())
                .withSortOrder(layout.sortOrder())
                .withProperties(properties);
        try {
            String folder = freshFolder(identifier, columns);
            if (folder != null) {
                return builder.get()
                        .withLocation(folder)
                        .withProperty(OWN_FOLDER, folder)
                        .create();
            }
        } catch (BadRequestException | ForbiddenException | UnsupportedOperationException e) {
            LOG.debug("The catalog picks the location of {} itself", identifier, e);
        }
        return builder.get().create();
    }

    /** A folder that no earlier table of this name had; or null, to take the catalog's own choice. */
    private @Nullable String freshFolder(TableIdentifier identifier, org.apache.iceberg.Schema columns) {
        String name = folderName(identifier.name()) + "-"
                + UUID.randomUUID().toString().replace("-", "");
        return switch (spec.flavor()) {
            case STORAGE -> null;
            case EMBEDDED ->
                spec.warehouse() + "/" + folderName(identifier.namespace().toString()) + "/" + name;
            case REST, JDBC, HIVE, GLUE -> {
                // A staged table, never committed, shows where the catalog would put it.
                String usual = catalog.newCreateTableTransaction(identifier, columns)
                        .table()
                        .location();
                yield usual.endsWith("/" + identifier.name())
                        ? usual.substring(0, usual.length() - identifier.name().length()) + name
                        : null;
            }
        };
    }

    private static String folderName(String name) {
        return name.substring(0, Math.min(name.length(), LONGEST_FOLDER_NAME)).replaceAll("[^A-Za-z0-9_-]", "_");
    }
}
