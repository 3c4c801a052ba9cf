package io.freshet.iceberg.metastore;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.BaseMetastoreCatalog;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.LocationUtil;
import org.jspecify.annotations.Nullable;

/** An Iceberg catalog over a metastore. A namespace is a database, and so has one level. */
public final class MetastoreCatalog extends BaseMetastoreCatalog implements SupportsNamespaces {
    private final String name;
    private final Metastore metastore;
    private final @Nullable String warehouse;
    private final FileIO io;

    private MetastoreCatalog(String name, Metastore metastore, @Nullable String warehouse, FileIO io) {
        this.name = name;
        this.metastore = metastore;
        this.warehouse = warehouse;
        this.io = io;
    }

    /** A Hive metastore at one or more {@code thrift://host:port}, separated by commas and tried in turn. */
    public static Catalog hive(String uris, @Nullable String warehouse, FileIO io) {
        return new MetastoreCatalog("hive", new HiveMetastore(new ThriftClient(uris)), warehouse, io);
    }

    /** Glue, by its own and the S3 settings under Iceberg's names. */
    public static Catalog glue(Map<String, String> properties, @Nullable String warehouse, FileIO io) {
        return new MetastoreCatalog("glue", new GlueMetastore(new GlueClient(properties)), warehouse, io);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    protected boolean isValidIdentifier(TableIdentifier identifier) {
        return identifier.namespace().length() == 1;
    }

    @Override
    protected TableOperations newTableOps(TableIdentifier identifier) {
        return new MetastoreOperations(metastore, identifier, io);
    }

    @Override
    protected String defaultWarehouseLocation(TableIdentifier identifier) {
        String database = identifier.namespace().toString();
        String folder = loadNamespaceMetadata(identifier.namespace()).get("location");
        if (folder == null && warehouse == null) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION, "database \"" + database + "\" has no location; set warehouse.path");
        }
        return (folder == null ? warehouse + "/" + database + ".db" : LocationUtil.stripTrailingSlash(folder)) + "/"
                + identifier.name();
    }

    @Override
    public List<TableIdentifier> listTables(Namespace namespace) {
        loadNamespaceMetadata(namespace);
        return Maps.filterValues(metastore.tables(namespace.toString()), Entry::isIceberg).keySet().stream()
                .map(table -> TableIdentifier.of(namespace, table))
                .toList();
    }

    @Override
    public boolean dropTable(TableIdentifier identifier, boolean purge) {
        TableMetadata last = newTableOps(identifier).current();
        if (last == null) {
            return false;
        }
        metastore.dropTable(identifier.namespace().toString(), identifier.name());
        if (purge) {
            CatalogUtil.dropTableData(io, last);
        }
        return true;
    }

    @Override
    public void renameTable(TableIdentifier from, TableIdentifier to) {
        if (tableExists(to)) {
            throw new AlreadyExistsException("Table already exists: %s", to);
        }
        metastore.renameTable(from, to);
    }

    @Override
    public void createNamespace(Namespace namespace, Map<String, String> metadata) {
        checkArgument(namespace.length() == 1, "A database's name has one level: %s", namespace);
        metastore.createDatabase(namespace.toString(), warehouse == null ? null : warehouse + "/" + namespace + ".db");
    }

    @Override
    public List<Namespace> listNamespaces(Namespace parent) {
        return parent.isEmpty() ? Lists.transform(metastore.databases(), Namespace::of) : List.of();
    }

    @Override
    public Map<String, String> loadNamespaceMetadata(Namespace namespace) {
        String location = metastore
                .databaseLocation(namespace.toString())
                .orElseThrow(() -> new NoSuchNamespaceException("Namespace does not exist: %s", namespace));
        return location.isEmpty() ? Map.of() : Map.of("location", location);
    }

    @Override
    public boolean dropNamespace(Namespace namespace) {
        if (!namespaceExists(namespace)) {
            return false;
        }
        // Glue would drop the tables too.
        if (!metastore.tables(namespace.toString()).isEmpty()) {
            throw new NamespaceNotEmptyException("Namespace %s is not empty", namespace);
        }
        metastore.dropDatabase(namespace.toString());
        return true;
    }

    @Override
    public boolean setProperties(Namespace namespace, Map<String, String> properties) {
        throw new UnsupportedOperationException("Freshet does not change the properties of a database");
    }

    @Override
    public boolean removeProperties(Namespace namespace, Set<String> properties) {
        throw new UnsupportedOperationException("Freshet does not change the properties of a database");
    }
}
