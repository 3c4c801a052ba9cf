package io.freshet.trino;

import io.trino.spi.connector.TableNotFoundException;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** Trino's operations on a table, which report a dropped one as Iceberg's do. */
record BorrowedOperations(TableOperations delegate, FileIO io) implements TableOperations {
    @Override
    public TableMetadata current() {
        return look(delegate::current);
    }

    @Override
    public TableMetadata refresh() {
        return look(delegate::refresh);
    }

    @Override
    public void commit(TableMetadata base, TableMetadata metadata) {
        delegate.commit(base, metadata);
    }

    @Override
    public EncryptionManager encryption() {
        return delegate.encryption();
    }

    @Override
    public String metadataFileLocation(String fileName) {
        return delegate.metadataFileLocation(fileName);
    }

    @Override
    public LocationProvider locationProvider() {
        return delegate.locationProvider();
    }

    private static TableMetadata look(Supplier<TableMetadata> look) {
        try {
            return look.get();
        } catch (TableNotFoundException e) {
            throw new NoSuchTableException(e, "Table %s does not exist", e.getTableName());
        }
    }
}
