package io.freshet.iceberg.catalog;

import io.freshet.engine.FreshetException;
import io.freshet.iceberg.schema.OwnFiles;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * Makes any catalog's table behave alike. Threads may share it. Once it is dropped it throws
 * {@link NoSuchTableException}, even if another takes its name. A failed look names the catalog, and a commit that
 * failed with no clear refusal is a {@link CommitStateUnknownException}.
 */
final class GuardedOperations implements TableOperations {
    private static final int LOOKS = 5;

    private final TableOperations delegate;
    private final CatalogSpec catalog;
    private final TableIdentifier name;
    private final @Nullable Transactions transactions;
    private final @Nullable String uuid;
    private final String prefix;

    GuardedOperations(
            TableOperations delegate, CatalogSpec catalog, TableIdentifier name, @Nullable Transactions transactions) {
        this.transactions = transactions;
        this.delegate = delegate;
        this.catalog = catalog;
        this.name = name;
        uuid = delegate.current().uuid();
        prefix = OwnFiles.prefix(delegate.current());
    }

    Optional<Transactions.Member> member() {
        return Optional.ofNullable(transactions).map(those -> new Transactions.Member(those, name));
    }

    /** Looks again if quick commits deleted a metadata file between the reading of its name and of its content. */
    static <T> T lookUp(Supplier<T> look) {
        for (int attempt = 1; ; attempt++) {
            try {
                return look.get();
            } catch (NotFoundException e) {
                if (attempt == LOOKS) {
                    throw e;
                }
            }
        }
    }

    @Override
    public synchronized TableMetadata current() {
        return checked(delegate::current);
    }

    @Override
    public synchronized TableMetadata refresh() {
        return checked(delegate::refresh);
    }

    @Override
    public synchronized void commit(TableMetadata base, TableMetadata metadata) {
        try {
            delegate.commit(base, metadata);
        } catch (CommitFailedException e) {
            if (catalog.flavor() != CatalogSpec.Flavor.REST || !hasLanded(metadata)) {
                throw e;
            }
        } catch (CommitStateUnknownException | NoSuchTableException e) {
            throw e;
        } catch (RuntimeException e) {
            if (e instanceof CleanableFailure) {
                throw e;
            }
            throw new CommitStateUnknownException(catalog.failure("commit table \"" + name + "\" to", e));
        }
    }

    @Override
    public FileIO io() {
        return delegate.io();
    }

    @Override
    public synchronized EncryptionManager encryption() {
        return delegate.encryption();
    }

    /** Manifests and their lists are marked as ours, so that those of a lost commit can be removed. */
    @Override
    public synchronized String metadataFileLocation(String fileName) {
        return delegate.metadataFileLocation(prefix + fileName);
    }

    @Override
    public synchronized LocationProvider locationProvider() {
        return delegate.locationProvider();
    }

    @Override
    public TableOperations temp(TableMetadata uncommitted) {
        return delegate.temp(uncommitted);
    }

    /**
     * Iceberg's client repeats a commit that is answered with 503 and Retry-After, and a proxy may repeat any. It is then
     * refused because of itself, and its caller would delete files that the table lists.
     */
    private boolean hasLanded(TableMetadata metadata) {
        try {
            return metadata.changes().stream()
                    .anyMatch(change -> change instanceof MetadataUpdate.AddSnapshot added
                            && refresh().snapshot(added.snapshot().snapshotId()) != null);
        } catch (FreshetException e) {
            throw new CommitStateUnknownException(e);
        }
    }

    private TableMetadata checked(Supplier<TableMetadata> look) {
        TableMetadata metadata;
        try {
            metadata = lookUp(look);
        } catch (RuntimeException e) {
            if (e instanceof NoSuchTableException
                    || String.valueOf(e.getMessage()).startsWith("Table UUID does not match")) {
                throw new NoSuchTableException(e, "Iceberg table \"%s\" was dropped", name);
            }
            throw catalog.failure("read table \"" + name + "\" from", e);
        }
        if (metadata == null || (uuid != null && !uuid.equals(metadata.uuid()))) {
            throw new NoSuchTableException("Iceberg table \"%s\" was dropped", name);
        }
        return metadata;
    }
}
