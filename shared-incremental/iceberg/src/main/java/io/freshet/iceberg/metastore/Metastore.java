package io.freshet.iceberg.metastore;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * What a catalog needs of a metastore. A call that finds a name missing or taken throws Iceberg's exception for that.
 * Entries are written as Iceberg's own clients write them, so that every engine can share them.
 */
interface Metastore {
    List<String> databases();

    /** A database's location, which may be empty; absent if there is no such database. */
    Optional<String> databaseLocation(String database);

    void createDatabase(String database, @Nullable String location);

    void dropDatabase(String database);

    /** The parameters of each of a database's tables, by its name. */
    Map<String, Map<String, String>> tables(String database);

    Optional<Map<String, String>> parameters(String database, String table);

    void createTable(String database, String table, Entry entry);

    /**
     * Changes a table's entry if it still names the expected metadata file.
     *
     * @throws CommitFailedException if it is certain that nothing changed
     */
    void swap(String database, String table, String expected, Entry entry);

    void renameTable(TableIdentifier from, TableIdentifier to);

    /** Removes the entry and none of the files. */
    void dropTable(String database, String table);
}
