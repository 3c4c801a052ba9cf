package io.freshet.runtime.maintain;

import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.deployment.Deployment;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Tells which tables can hang while the warehouse does not. */
final class Stores {
    private static final Pattern REMOTE = Pattern.compile("^(?!file:)[a-z0-9]+://([^/]*)");

    private Stores() {}

    /** Whether a table is in the deployment's own catalog and, once it has been opened, in the warehouse's own bucket. */
    static boolean sharesFate(TablePlace place, @Nullable Table table, Deployment deployment) {
        return (place.catalog() == null
                        || place.catalog().equals(deployment.settings().catalog()))
                && (table == null
                        || bucketOf(table.location())
                                .equals(bucketOf(deployment.control().epochFolder())));
    }

    private static Optional<String> bucketOf(String location) {
        return REMOTE.matcher(location).results().map(match -> match.group(1)).findFirst();
    }
}
