package io.freshet.iceberg.maintain;

import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** One version of a table, which never refreshes. A commit builds on exactly that version, and is never rebased. */
final class PinnedOperations implements TableOperations {
    private final TableOperations delegate;
    private final Map<String, String> properties;
    private final BiConsumer<TableMetadata, TableMetadata> committer;
    private TableMetadata metadata;

    private PinnedOperations(
            TableOperations delegate,
            TableMetadata metadata,
            Map<String, String> properties,
            BiConsumer<TableMetadata, TableMetadata> committer) {
        this.delegate = delegate;
        this.committer = committer;
        this.metadata = metadata;
        this.properties = properties;
    }

    /** The table as of this metadata. A commit to it also sets the given properties. */
    static Table pin(Table table, TableMetadata metadata, Map<String, String> properties) {
        return pin(table, metadata, properties, operationsOf(table)::commit);
    }

    /** The same, but a commit goes to the committer, as the metadata before and after, and not to the catalog. */
    static Table pin(
            Table table,
            TableMetadata metadata,
            Map<String, String> properties,
            BiConsumer<TableMetadata, TableMetadata> committer) {
        return new BaseTable(
                new PinnedOperations(operationsOf(table), metadata, properties, committer), table.name(), report -> {});
    }

    static TableOperations operationsOf(Table table) {
        return ((HasTableOperations) table).operations();
    }

    @Override
    public TableMetadata current() {
        return metadata;
    }

    @Override
    public TableMetadata refresh() {
        return metadata;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata updated) {
        TableMetadata stamped = withProperties(base, updated);
        try {
            committer.accept(base, stamped);
        } catch (CommitFailedException e) {
            throw new Overtaken(e);
        }
        metadata = stamped;
    }

    /** Replays the changes on the base, so that the metadata log gains one entry and not two. */
    private TableMetadata withProperties(TableMetadata base, TableMetadata updated) {
        TableMetadata.Builder builder = TableMetadata.buildFrom(base);
        updated.changes().forEach(change -> change.applyTo(builder));
        return builder.setProperties(properties).build();
    }

    @Override
    public FileIO io() {
        return delegate.io();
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

    /** The catalog refused a commit, as it does when the table has moved. Iceberg cleans up, and does not retry. */
    static final class Overtaken extends RuntimeException implements CleanableFailure {
        private static final long serialVersionUID = 1L;

        Overtaken(CommitFailedException cause) {
            super(cause.getMessage(), cause);
        }
    }
}
