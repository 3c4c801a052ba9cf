package io.freshet.trino;

import com.google.inject.Key;
import io.trino.plugin.iceberg.IcebergConnector;
import io.trino.plugin.iceberg.IcebergFileSystemFactory;
import io.trino.plugin.iceberg.IcebergTableCredentials;
import io.trino.plugin.iceberg.IcebergTableHandle;
import io.trino.plugin.iceberg.fileio.ForwardingFileIoFactory;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTransactionHandle;
import org.apache.iceberg.io.FileIO;

/** The Iceberg connector, and the parts of it that its SPI does not reach. */
record Wrapped(IcebergConnector connector) {
    <T> T part(Class<T> type) {
        return part(Key.get(type));
    }

    <T> T part(Key<T> key) {
        return connector.getInjector().getInstance(key);
    }

    /** A table's files, with the credentials that the catalog gave the user in this transaction. */
    FileIO files(ConnectorTransactionHandle transaction, ConnectorSession session, IcebergTableHandle table) {
        IcebergTableCredentials credentials = (IcebergTableCredentials) connector
                .getMetadata(session, transaction)
                .getTableCredentials(session, table)
                .orElseThrow();
        return part(ForwardingFileIoFactory.class)
                .create(
                        part(IcebergFileSystemFactory.class).create(session.getIdentity(), credentials),
                        true,
                        credentials.fileIoProperties());
    }
}
