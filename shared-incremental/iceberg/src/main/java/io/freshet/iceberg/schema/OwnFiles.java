package io.freshet.iceberg.schema;

import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/** Marks the files that Freshet writes for a table, so that its search for orphans touches nobody else's. */
public final class OwnFiles {
    private OwnFiles() {}

    /** How their names start. Tables may share a folder, so it holds a part of the table's id. */
    public static String prefix(Table table) {
        return prefix(((HasTableOperations) table).operations().current());
    }

    public static String prefix(TableMetadata metadata) {
        return "freshet-" + (metadata.uuid() == null ? "" : metadata.uuid().substring(0, 8)) + "-";
    }

    /** The last part of a location. A listing may spell the rest differently from how it was written. */
    public static String nameOf(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }
}
