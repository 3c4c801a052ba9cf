package io.freshet.iceberg.metastore;

import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NoSuchIcebergTableException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** One table of a metastore. A commit writes a metadata file, and swaps its location into the table's entry. */
final class MetastoreOperations extends BaseMetastoreTableOperations {
    private static final int READ_RETRIES = 1;

    private final Metastore metastore;
    private final TableIdentifier identifier;
    private final String database;
    private final FileIO io;

    MetastoreOperations(Metastore metastore, TableIdentifier identifier, FileIO io) {
        this.metastore = metastore;
        this.identifier = identifier;
        this.io = io;
        database = identifier.namespace().toString();
    }

    @Override
    protected String tableName() {
        return identifier.toString();
    }

    @Override
    public FileIO io() {
        return io;
    }

    @Override
    protected void doRefresh() {
        Optional<Map<String, String>> parameters = metastore.parameters(database, identifier.name());
        if (parameters.isEmpty() && currentMetadataLocation() != null) {
            throw new NoSuchTableException("Table does not exist: %s", identifier);
        }
        if (!parameters.map(Entry::isIceberg).orElse(true)) {
            throw new NoSuchIcebergTableException("%s is not an Iceberg table", identifier);
        }
        refreshFromMetadataLocation(
                parameters.map(found -> found.get(Entry.LOCATION)).orElse(null), READ_RETRIES);
    }

    @Override
    protected void doCommit(@Nullable TableMetadata base, TableMetadata metadata) {
        Entry entry = new Entry(writeNewMetadataIfRequired(base == null, metadata), metadata);
        try {
            if (base == null) {
                metastore.createTable(database, identifier.name(), entry);
            } else {
                metastore.swap(database, identifier.name(), base.metadataFileLocation(), entry);
            }
        } catch (CommitFailedException | AlreadyExistsException | NoSuchTableException | BadRequestException e) {
            if ((e instanceof CommitFailedException || e instanceof AlreadyExistsException) && hasLanded(entry)) {
                return;
            }
            if (!entry.metadataLocation().equals(metadata.metadataFileLocation())) {
                io.deleteFile(entry.metadataLocation());
            }
            throw e;
        } catch (RuntimeException e) {
            requestRefresh();
            throw base == null ? e : new CommitStateUnknownException(e);
        }
    }

    /** Hive's server repeats a call when its database fails, and a proxy may too. It is then refused because of itself. */
    private boolean hasLanded(Entry entry) {
        TableMetadata latest;
        try {
            latest = refresh();
        } catch (NoSuchTableException e) {
            return false;
        } catch (RuntimeException e) {
            throw new CommitStateUnknownException(e);
        }
        return latest != null
                && (entry.metadataLocation().equals(latest.metadataFileLocation())
                        || latest.previousFiles().stream()
                                .anyMatch(file -> file.file().equals(entry.metadataLocation())));
    }
}
