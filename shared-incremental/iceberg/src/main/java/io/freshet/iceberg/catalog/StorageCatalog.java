package io.freshet.iceberg.catalog;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.iceberg.BaseMetastoreCatalog;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileInfo;

/** A catalog that is only folders, in the layout of Iceberg's Hadoop catalog: {@code warehouse/namespace/table}. */
final class StorageCatalog extends BaseMetastoreCatalog {
    private final String warehouse;
    private final WarehouseFileIO io;

    StorageCatalog(String warehouse, WarehouseFileIO io) {
        this.warehouse = warehouse;
        this.io = io;
    }

    @Override
    public String name() {
        return "storage";
    }

    @Override
    protected TableOperations newTableOps(TableIdentifier identifier) {
        return new StorageOperations(defaultWarehouseLocation(identifier), io);
    }

    @Override
    protected String defaultWarehouseLocation(TableIdentifier identifier) {
        return folderOf(identifier.namespace()) + "/" + checked(identifier.name());
    }

    @Override
    public List<TableIdentifier> listTables(Namespace namespace) {
        String folder = folderOf(namespace) + "/";
        Set<String> names = new TreeSet<>();
        for (FileInfo file : io.listPrefix(folder)) {
            String[] parts = file.location().substring(folder.length()).split("/", -1);
            if (parts.length == 3 && parts[1].equals("metadata") && StorageOperations.versionOf(parts[2]) > 0) {
                names.add(parts[0]);
            }
        }
        return names.stream().map(name -> TableIdentifier.of(namespace, name)).toList();
    }

    @Override
    public boolean dropTable(TableIdentifier identifier, boolean purge) {
        String location = defaultWarehouseLocation(identifier);
        if (!new StorageOperations(location, io).deleteVersions()) {
            return false;
        }
        io.deletePrefix(location + "/metadata/");
        if (purge) {
            io.deletePrefix(location + "/data/");
        }
        return true;
    }

    @Override
    public void renameTable(TableIdentifier from, TableIdentifier to) {
        throw new FreshetException(ErrorCode.NOT_SUPPORTED, "a storage catalog cannot rename table \"" + from + "\"");
    }

    private String folderOf(Namespace namespace) {
        return warehouse
                + Arrays.stream(namespace.levels())
                        .map(level -> "/" + checked(level))
                        .collect(Collectors.joining());
    }

    private static String checked(String name) {
        if (name.isEmpty()
                || name.equals(".")
                || name.equals("..")
                || name.chars().anyMatch(c -> "/?#\0".indexOf(c) >= 0)) {
            throw new FreshetException(
                    ErrorCode.INVALID_OPTION,
                    "\"" + name
                            + "\" cannot name a table or namespace in a storage catalog, where it is a folder's name");
        }
        return name;
    }
}
