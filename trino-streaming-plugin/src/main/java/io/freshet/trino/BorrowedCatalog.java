package io.freshet.trino;

import com.google.common.collect.Maps;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.plugin.iceberg.IcebergFileSystemFactory;
import io.trino.plugin.iceberg.IcebergTableCredentials;
import io.trino.plugin.iceberg.UnknownTableTypeException;
import io.trino.plugin.iceberg.catalog.TrinoCatalog;
import io.trino.plugin.iceberg.catalog.TrinoCatalogFactory;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.SchemaNotFoundException;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.TableNotFoundException;
import io.trino.spi.security.PrincipalType;
import io.trino.spi.security.TrinoPrincipal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * Trino's client of an Iceberg catalog, as an Iceberg {@link Catalog}. Maintenance thus has the catalog types, logins and
 * file systems that queries have. Each call takes a new client, since one remembers the tables that it has loaded.
 */
final class BorrowedCatalog implements Catalog, SupportsNamespaces {
    private final TrinoCatalogFactory clients;
    private final IcebergFileSystemFactory fileSystems;
    private final ConnectorSession session;

    BorrowedCatalog(Wrapped iceberg) {
        clients = iceberg.part(TrinoCatalogFactory.class);
        fileSystems = iceberg.part(IcebergFileSystemFactory.class);
        session = new MaintenanceSession(iceberg.connector().getSessionProperties());
    }

    @Override
    public Table loadTable(TableIdentifier identifier) {
        if (!identifier.toString().equals(nameOf(identifier).toString())) {
            throw new NoSuchTableException("Trino cannot name table %s", identifier);
        }
        try {
            TableOperations operations =
                    client().loadTable(session, nameOf(identifier)).operations();
            FileIO io = operations.io();
            TrinoFileSystem files = fileSystems.create(session.getIdentity(), IcebergTableCredentials.forFileIO(io));
            return new BaseTable(
                    new BorrowedOperations(operations, new ListingFileIo(io, files)), identifier.toString());
        } catch (TableNotFoundException | SchemaNotFoundException | UnknownTableTypeException e) {
            throw new NoSuchTableException(e, "Table %s does not exist", identifier);
        }
    }

    @Override
    public List<TableIdentifier> listTables(Namespace namespace) {
        return client().listIcebergTables(session, List.of(namespace.toString())).stream()
                .map(name -> TableIdentifier.of(namespace, name.getTableName()))
                .toList();
    }

    @Override
    public TableBuilder buildTable(TableIdentifier identifier, Schema schema) {
        return new Builder(identifier, schema);
    }

    @Override
    public boolean dropTable(TableIdentifier identifier, boolean purge) {
        if (!tableExists(identifier)) {
            return false;
        }
        if (purge) {
            client().dropTable(session, nameOf(identifier));
        } else {
            client().unregisterTable(session, nameOf(identifier));
        }
        return true;
    }

    @Override
    public void renameTable(TableIdentifier from, TableIdentifier to) {
        if (!tableExists(from)) {
            throw new NoSuchTableException("Table %s does not exist", from);
        }
        requireFree(to);
        client().renameTable(session, nameOf(from), nameOf(to));
    }

    @Override
    public void createNamespace(Namespace namespace, Map<String, String> properties) {
        client().createNamespace(
                        session,
                        namespace.toString(),
                        new HashMap<>(properties),
                        new TrinoPrincipal(PrincipalType.USER, session.getUser()));
    }

    @Override
    public boolean namespaceExists(Namespace namespace) {
        return client().namespaceExists(session, namespace.toString());
    }

    @Override
    public List<Namespace> listNamespaces(Namespace parent) {
        return parent.isEmpty()
                ? client().listNamespaces(session).stream().map(Namespace::of).toList()
                : List.of();
    }

    @Override
    public Map<String, String> loadNamespaceMetadata(Namespace namespace) {
        if (!namespaceExists(namespace)) {
            throw new NoSuchNamespaceException("Schema %s does not exist", namespace);
        }
        return Maps.transformValues(client().loadNamespaceMetadata(session, namespace.toString()), String::valueOf);
    }

    @Override
    public boolean dropNamespace(Namespace namespace) {
        client().dropNamespace(session, namespace.toString());
        return true;
    }

    @Override
    public boolean setProperties(Namespace namespace, Map<String, String> properties) {
        throw new UnsupportedOperationException("Trino cannot change a schema's properties");
    }

    @Override
    public boolean removeProperties(Namespace namespace, Set<String> properties) {
        throw new UnsupportedOperationException("Trino cannot change a schema's properties");
    }

    private TrinoCatalog client() {
        return clients.create(session.getIdentity());
    }

    private void requireFree(TableIdentifier identifier) {
        if (tableExists(identifier)) {
            throw new AlreadyExistsException("Table %s already exists", identifier);
        }
    }

    private static SchemaTableName nameOf(TableIdentifier identifier) {
        return new SchemaTableName(identifier.namespace().toString(), identifier.name());
    }

    /** Creates a table where Trino would. It cannot stage one: Trino's REST client may create it at once. */
    private final class Builder implements TableBuilder {
        private final TableIdentifier identifier;
        private final Schema schema;
        private final Map<String, String> properties = new HashMap<>();
        private PartitionSpec spec = PartitionSpec.unpartitioned();
        private SortOrder order = SortOrder.unsorted();
        private @Nullable String location;

        Builder(TableIdentifier identifier, Schema schema) {
            this.identifier = identifier;
            this.schema = schema;
        }

        @Override
        public TableBuilder withPartitionSpec(@Nullable PartitionSpec newSpec) {
            spec = Objects.requireNonNullElse(newSpec, spec);
            return this;
        }

        @Override
        public TableBuilder withSortOrder(@Nullable SortOrder newOrder) {
            order = Objects.requireNonNullElse(newOrder, order);
            return this;
        }

        @Override
        public TableBuilder withLocation(@Nullable String newLocation) {
            location = newLocation;
            return this;
        }

        @Override
        public TableBuilder withProperties(@Nullable Map<String, String> more) {
            properties.putAll(Objects.requireNonNullElse(more, Map.of()));
            return this;
        }

        @Override
        public TableBuilder withProperty(String key, String value) {
            return withProperties(Map.of(key, value));
        }

        @Override
        public Table create() {
            SchemaTableName name = nameOf(identifier);
            if (!identifier.toString().equals(name.toString())) {
                throw new FreshetException(
                        ErrorCode.NOT_SUPPORTED,
                        "Trino cannot create \"" + identifier + "\", whose name is not in lower case");
            }
            requireFree(identifier);
            TrinoCatalog client = client();
            Optional<String> folder =
                    Optional.ofNullable(location != null ? location : client.defaultTableLocation(session, name));
            client.newCreateTableTransaction(session, name, schema, spec, order, folder, properties)
                    .commitTransaction();
            return loadTable(identifier);
        }

        @Override
        public Transaction createTransaction() {
            throw new UnsupportedOperationException("Trino cannot stage a table");
        }

        @Override
        public Transaction replaceTransaction() {
            return createTransaction();
        }

        @Override
        public Transaction createOrReplaceTransaction() {
            return createTransaction();
        }
    }
}
