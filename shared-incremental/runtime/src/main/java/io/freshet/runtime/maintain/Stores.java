package io.freshet.runtime.maintain;

import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.deployment.Deployment;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells which tables can hang while the warehouse does not. */
final class Stores {
    private static final Pattern REMOTE = Pattern.compile("^(?!file:)[a-z0-9]+://([^/]*)");

    private Stores() {}

    /** Whether a table's files are on local disk, or in the warehouse's own bucket and reached in the same way. */
    static boolean sharesFate(TablePlace place, String location, Deployment deployment) {
        Optional<String> bucket = bucketOf(location);
        return bucket.isEmpty()
                || (bucket.equals(bucketOf(deployment.control().epochFolder()))
                        && (place.catalog() == null
                                || place.catalog().equals(deployment.settings().catalog())));
    }

    private static Optional<String> bucketOf(String location) {
        return REMOTE.matcher(location).results().map(match -> match.group(1)).findFirst();
    }
}
