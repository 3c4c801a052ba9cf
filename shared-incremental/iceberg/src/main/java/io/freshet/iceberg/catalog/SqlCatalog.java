package io.freshet.iceberg.catalog;

import static com.google.common.base.Preconditions.checkArgument;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.util.LocationUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Iceberg's JDBC catalog, which here can also change several tables in one transaction of its database. */
final class SqlCatalog extends JdbcCatalog implements Transactions {
    private static final Logger LOG = LoggerFactory.getLogger(SqlCatalog.class);
    private static final Pattern VERSION = Pattern.compile("/(\\d{1,9})-[^/]*$");
    private static final String SWAP = """
            UPDATE iceberg_tables SET metadata_location = ?, previous_metadata_location = ?
            WHERE catalog_name = ? AND table_namespace = ? AND table_name = ? AND metadata_location = ?""";

    private final FileIO io;
    private final JdbcClientPool connections;

    SqlCatalog(FileIO io, JdbcClientPool connections) {
        super(unused -> io, unused -> connections, true);
        this.io = io;
        this.connections = connections;
    }

    @Override
    public void commit(List<TableChange> changes) {
        // Transactions that lock their rows in one order cannot deadlock.
        Map<TableChange, String> files =
                new TreeMap<>(Comparator.comparing(change -> change.identifier().toString()));
        try {
            for (TableChange change : changes) {
                checkArgument(!files.containsKey(change), "A transaction names %s twice", change.identifier());
                files.put(change, write(change));
            }
            connections.run(connection -> swap(connection, files), false);
        } catch (SQLException e) {
            throw new CommitStateUnknownException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CommitStateUnknownException(e);
        } catch (CommitFailedException | IllegalArgumentException e) {
            files.forEach((change, file) -> {
                if (!file.equals(change.base().metadataFileLocation())) {
                    io.deleteFile(file);
                }
            });
            throw e;
        }
        for (TableChange change : changes) {
            try {
                CatalogUtil.deleteRemovedMetadataFiles(io, change.base(), change.updated());
            } catch (RuntimeException e) {
                LOG.warn("Committed {}, but could not tidy up after it", change.identifier(), e);
            }
        }
    }

    private String write(TableChange change) {
        TableMetadata updated = change.updated();
        if (updated.changes().isEmpty()) {
            return change.base().metadataFileLocation();
        }
        Matcher version = VERSION.matcher(change.base().metadataFileLocation());
        String file = "%s/%05d-%s%s"
                .formatted(
                        LocationUtil.stripTrailingSlash(updated.property(
                                TableProperties.WRITE_METADATA_LOCATION, updated.location() + "/metadata")),
                        version.find() ? Integer.parseInt(version.group(1)) + 1 : 0,
                        UUID.randomUUID(),
                        TableMetadataParser.getFileExtension(updated.property(
                                TableProperties.METADATA_COMPRESSION, TableProperties.METADATA_COMPRESSION_DEFAULT)));
        TableMetadataParser.overwrite(updated, io.newOutputFile(file));
        return file;
    }

    private boolean swap(Connection connection, Map<TableChange, String> files) throws SQLException {
        connection.setAutoCommit(false);
        try (PreparedStatement update = connection.prepareStatement(SWAP)) {
            for (Map.Entry<TableChange, String> file : files.entrySet()) {
                TableIdentifier table = file.getKey().identifier();
                String before = file.getKey().base().metadataFileLocation();
                List<String> values = List.of(
                        file.getValue(), before, name(), table.namespace().toString(), table.name(), before);
                for (int index = 0; index < values.size(); index++) {
                    update.setString(index + 1, values.get(index));
                }
                if (update.executeUpdate() != 1) {
                    throw new CommitFailedException("table %s has changed", table);
                }
            }
            connection.commit();
            return true;
        } catch (SQLException | RuntimeException e) {
            connection.rollback();
            throw e;
        } finally {
            connection.setAutoCommit(true);
        }
    }
}
