package io.freshet.runtime.maintain;

import com.google.common.collect.Sets;
import io.freshet.engine.io.FileStore;
import io.freshet.iceberg.catalog.WarehouseFileStore;
import io.freshet.runtime.control.Documents;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.runtime.deployment.Deployment;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Names the files of checkpoints, and deletes those that no record will need again.
 *
 * <p>A name starts with the lease's term and the epoch. A file that a durable record does not list, and that is no newer
 * than that record, can be listed by no later one. So deleting it is safe even for a process that has since lost the lease.
 */
final class EpochFiles {
    private static final Logger LOG = LoggerFactory.getLogger(EpochFiles.class);
    private static final Pattern NAME = Pattern.compile("/(\\d+)-(\\d+)-[^/]*$");
    private static final long SWEEP_MILLIS = Duration.ofMinutes(10).toMillis();

    private final Deployment deployment;
    private final Documents documents;
    private final long term;
    private final Set<String> known = new HashSet<>();
    private long nextSweepMillis;

    EpochFiles(Deployment deployment, long term) {
        this.deployment = deployment;
        this.term = term;
        documents = deployment.control().documents();
    }

    FileStore store() {
        return documents.files();
    }

    String prefix(long epoch) {
        return deployment.control().epochFolder() + term + "-" + epoch + "-";
    }

    void written(String location) {
        known.add(location);
    }

    String write(long epoch, Object document) {
        String location = documents.write(prefix(epoch), document);
        written(location);
        return location;
    }

    /** Notes that a record is durable. Now and then this also looks for what failed tasks and dead processes left. */
    void recorded(EpochRecord record, String recordFile) {
        Set<String> needed = record.files();
        needed.add(recordFile);
        List<String> garbage = List.copyOf(Sets.difference(known, needed));
        known.clear();
        known.addAll(needed);
        boolean sweep = deployment.nowMillis() >= nextSweepMillis;
        if (sweep) {
            nextSweepMillis = deployment.nowMillis() + SWEEP_MILLIS;
        }
        deployment.threads().background().execute(() -> {
            garbage.forEach(documents::discard);
            if (sweep) {
                sweep(record.epoch(), needed);
            }
        });
    }

    private void sweep(long epoch, Set<String> needed) {
        if (!(store() instanceof WarehouseFileStore warehouse
                && warehouse.io() instanceof SupportsPrefixOperations io)) {
            return;
        }
        // A listing may spell a location differently from how it was written.
        Set<String> names = needed.stream().map(EpochFiles::nameOf).collect(Collectors.toSet());
        try {
            for (FileInfo file : io.listPrefix(deployment.control().epochFolder())) {
                Matcher name = NAME.matcher(file.location());
                if (name.find() && !names.contains(nameOf(file.location()))) {
                    long fileTerm = Long.parseLong(name.group(1));
                    if (fileTerm < term || (fileTerm == term && Long.parseLong(name.group(2)) <= epoch)) {
                        documents.discard(file.location());
                    }
                }
            }
        } catch (RuntimeException e) {
            LOG.debug("Cannot list old state files", e);
        }
    }

    private static String nameOf(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }
}
