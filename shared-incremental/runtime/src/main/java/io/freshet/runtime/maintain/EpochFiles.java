package io.freshet.runtime.maintain;

import com.google.common.collect.Sets;
import io.freshet.engine.io.FileStore;
import io.freshet.engine.stage.TaskReport;
import io.freshet.iceberg.catalog.WarehouseFileStore;
import io.freshet.runtime.control.Documents;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.runtime.control.OutboxRecord;
import io.freshet.runtime.deployment.Deployment;
import io.freshet.runtime.outbox.ChangeFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
    private final List<Hold> holds = new ArrayList<>();
    private long recordedEpoch;
    private boolean released;
    private long nextSweepMillis;

    /** How the files of a background step are named, so that no sweep takes them before it has ended. */
    record Hold(long epoch, String prefix) {}

    EpochFiles(Deployment deployment, long term, long recordedEpoch) {
        this.recordedEpoch = recordedEpoch;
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

    void written(List<TaskReport> reports) {
        reports.forEach(report -> report.version().files().forEach(file -> written(file.location())));
    }

    Hold hold() {
        Hold hold = new Hold(recordedEpoch + 1, prefix(recordedEpoch + 1));
        holds.add(hold);
        return hold;
    }

    void release(Hold hold) {
        holds.remove(hold);
    }

    /** Notes that the next record will let some files go. */
    void released() {
        released = true;
    }

    /** Whether that has been noted since this was last asked. */
    boolean takeReleased() {
        boolean was = released;
        released = false;
        return was;
    }

    String write(long epoch, Object document) {
        String location = documents.write(prefix(epoch), document);
        written(location);
        return location;
    }

    /** Its name has the next epoch, since a sweep that began at its checkpoint may still be listing files. */
    String writeAmendment(EpochRecord record) {
        return write(record.epoch() + 1, record);
    }

    /** Notes that a checkpoint's record is durable. Now and then this also looks for what failed tasks and dead processes left. */
    void recorded(EpochRecord before, EpochRecord record, String recordFile) {
        recordedEpoch = record.epoch();
        Set<String> needed = record.files();
        needed.add(recordFile);
        record.jobs().keySet().stream()
                .flatMap(id -> record.outboxOf(id).namedFiles())
                .forEach(known::remove);
        List<String> garbage = List.copyOf(Sets.difference(known, needed));
        known.clear();
        known.addAll(needed);
        boolean sweep = deployment.nowMillis() >= nextSweepMillis;
        if (sweep) {
            nextSweepMillis = deployment.nowMillis() + SWEEP_MILLIS;
        }
        long settled = holds.stream().mapToLong(hold -> hold.epoch() - 1).reduce(record.epoch(), Math::min);
        deployment.threads().background().execute(() -> {
            garbage.forEach(documents::discard);
            discardTaken(before, record);
            if (sweep) {
                sweep(record, settled, needed);
            }
        });
    }

    /** Notes that an amended record is durable. Steps may have written files since, which it does not list. */
    void amended(EpochRecord before, EpochRecord record) {
        deployment.threads().background().execute(() -> discardTaken(before, record));
    }

    private void discardTaken(EpochRecord before, EpochRecord after) {
        for (String id : before.jobs().keySet()) {
            OutboxRecord was = before.outboxOf(id);
            OutboxRecord now = after.outboxOf(id);
            try {
                Sets.difference(was.filesApartFrom(now, documents), now.filesApartFrom(was, documents))
                        .forEach(documents::discard);
            } catch (RuntimeException e) {
                LOG.debug("Cannot read a page of an outbox, so its files are left to a sweep", e);
            }
        }
    }

    private void sweep(EpochRecord record, long epoch, Set<String> needed) {
        if (!(store() instanceof WarehouseFileStore warehouse
                && warehouse.io() instanceof SupportsPrefixOperations io)) {
            return;
        }
        List<OutboxRecord> outboxes =
                record.jobs().keySet().stream().map(record::outboxOf).toList();
        // A listing may spell a location differently from how it was written.
        Set<String> names = Stream.concat(needed.stream(), outboxes.stream().flatMap(OutboxRecord::namedFiles))
                .map(EpochFiles::nameOf)
                .collect(Collectors.toSet());
        try {
            for (FileInfo file : io.listPrefix(deployment.control().epochFolder())) {
                Matcher name = NAME.matcher(file.location());
                if (name.find() && !names.contains(nameOf(file.location()))) {
                    long fileTerm = Long.parseLong(name.group(1));
                    long fileEpoch = Long.parseLong(name.group(2));
                    // Pages are not read, as a long pause leaves more names in them than memory should hold.
                    boolean paged = file.location().endsWith(ChangeFile.SUFFIX)
                            && outboxes.stream().anyMatch(outbox -> outbox.pagesSpan(fileEpoch));
                    if (!paged && (fileTerm < term || (fileTerm == term && fileEpoch <= epoch))) {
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
