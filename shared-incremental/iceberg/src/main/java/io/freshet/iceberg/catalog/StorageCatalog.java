package io.freshet.iceberg.catalog;

import com.google.common.collect.ObjectArrays;
import com.google.common.collect.Streams;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.BaseMetastoreCatalog;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.io.FileInfo;

/**
 * A catalog that is only folders, in the layout of Iceberg's Hadoop catalog: {@code warehouse/namespace/table}. S3 has no
 * empty folders, so a namespace exists if it holds a table or a marker file. It has no properties.
 */
final class StorageCatalog extends BaseMetastoreCatalog implements SupportsNamespaces {
    private static final String MARKER = ".freshet-namespace";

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

    @Override
    public void createNamespace(Namespace namespace, Map<String, String> properties) {
        if (!properties.isEmpty()) {
            throw noProperties(namespace);
        }
        if (namespaceExists(namespace) || !io.publish(markerOf(namespace), new byte[0], false)) {
            throw new AlreadyExistsException("Namespace already exists: %s", namespace);
        }
    }

    @Override
    public boolean namespaceExists(Namespace namespace) {
        return namespace.isEmpty()
                || io.newInputFile(markerOf(namespace)).exists()
                || namespacesFrom(namespace).findAny().isPresent();
    }

    @Override
    public List<Namespace> listNamespaces(Namespace parent) {
        requireNamespace(parent);
        return namespacesFrom(parent)
                .filter(levels -> !levels.isEmpty())
                .map(levels -> levels.get(0))
                .distinct()
                .sorted()
                .map(name -> Namespace.of(ObjectArrays.concat(parent.levels(), name)))
                .toList();
    }

    @Override
    public Map<String, String> loadNamespaceMetadata(Namespace namespace) {
        requireNamespace(namespace);
        return Map.of("location", folderOf(namespace));
    }

    /** Files that belong to no table stay where they are. */
    @Override
    public boolean dropNamespace(Namespace namespace) {
        if (namespace.isEmpty() || !namespaceExists(namespace)) {
            return false;
        }
        if (!listTables(namespace).isEmpty() || !listNamespaces(namespace).isEmpty()) {
            throw new NamespaceNotEmptyException("Namespace %s is not empty", namespace);
        }
        io.deleteFile(markerOf(namespace));
        return true;
    }

    @Override
    public boolean setProperties(Namespace namespace, Map<String, String> properties) {
        throw noProperties(namespace);
    }

    @Override
    public boolean removeProperties(Namespace namespace, Set<String> properties) {
        throw noProperties(namespace);
    }

    /** For each marker and table version at or below a namespace, the further levels of the namespace that it is in. */
    private Stream<List<String>> namespacesFrom(Namespace namespace) {
        String folder = folderOf(namespace) + "/";
        return Streams.stream(io.listPrefix(folder))
                .filter(file -> file.location().length() > folder.length())
                .flatMap(file -> {
                    List<String> parts =
                            List.of(file.location().substring(folder.length()).split("/", -1));
                    int last = parts.size() - 1;
                    if (parts.get(last).equals(MARKER)) {
                        return Stream.of(parts.subList(0, last));
                    }
                    boolean version = last >= 2
                            && parts.get(last - 1).equals("metadata")
                            && StorageOperations.versionOf(parts.get(last)) > 0;
                    return version ? Stream.of(parts.subList(0, last - 2)) : Stream.empty();
                });
    }

    private void requireNamespace(Namespace namespace) {
        if (!namespaceExists(namespace)) {
            throw new NoSuchNamespaceException("Namespace does not exist: %s", namespace);
        }
    }

    private static UnsupportedOperationException noProperties(Namespace namespace) {
        return new UnsupportedOperationException(
                "a storage catalog cannot keep properties of namespace \"" + namespace + "\"");
    }

    private String markerOf(Namespace namespace) {
        return folderOf(namespace) + "/" + MARKER;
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
