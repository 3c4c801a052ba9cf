package io.freshet.iceberg.upkeep;

import com.google.common.math.LongMath;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drops old snapshots. Age counts from when a snapshot stopped being current, so a reader that starts on the current one
 * has the whole retention in which to finish.
 *
 * <p>The retention is the table's {@code history.expire.max-snapshot-age-ms}. Without it, it is an hour, cut to as little
 * as ten minutes to stay near 500 snapshots. Tags, branches, {@code history.expire.min-snapshots-to-keep} and {@code
 * gc.enabled} are honoured.
 */
final class Expiry {
    private static final Logger LOG = LoggerFactory.getLogger(Expiry.class);
    private static final Duration USUAL_RETENTION = Duration.ofHours(1);
    private static final Duration LEAST_RETENTION = Duration.ofMinutes(10);
    private static final int USUAL_SNAPSHOTS = 500;

    private Expiry() {}

    static boolean mayDeleteFiles(Table table) {
        return PropertyUtil.propertyAsBoolean(
                table.properties(), TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
    }

    static boolean run(Table table, long nowMillis, Effort effort) {
        Map<String, String> properties = table.properties();
        if (!mayDeleteFiles(table)) {
            return false;
        }
        List<Long> commits = new ArrayList<>();
        for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
            commits.add(snapshot.timestampMillis());
        }
        long retention = PropertyUtil.propertyAsLong(
                properties, TableProperties.MAX_SNAPSHOT_AGE_MS, defaultRetention(commits, nowMillis));
        // An expiry reads every manifest list that stays, so it waits until something is a tenth overdue.
        long slack = effort == Effort.ROUTINE ? retention / 10 : 0;
        OptionalLong overdue = currentAt(commits, LongMath.saturatedSubtract(nowMillis - retention, slack));
        if (overdue.isEmpty()
                || table.expireSnapshots()
                        .expireOlderThan(overdue.getAsLong())
                        .apply()
                        .isEmpty()) {
            return false;
        }
        ExpireSnapshots expiry = table.expireSnapshots()
                .expireOlderThan(currentAt(commits, nowMillis - retention).orElseThrow());
        try {
            expiry.commit();
            return true;
        } catch (CommitFailedException e) {
            LOG.debug("Other writers kept overtaking the expiry of {}", table.name(), e);
            return false;
        }
    }

    /** The retention in milliseconds, given the times of a table's commits, newest first. */
    static long defaultRetention(List<Long> commits, long nowMillis) {
        long span = commits.size() > USUAL_SNAPSHOTS ? nowMillis - commits.get(USUAL_SNAPSHOTS - 1) : Long.MAX_VALUE;
        return Math.max(LEAST_RETENTION.toMillis(), Math.min(USUAL_RETENTION.toMillis(), span));
    }

    /** When the snapshot that was current at this time was committed. */
    private static OptionalLong currentAt(List<Long> commits, long millis) {
        return commits.stream()
                .mapToLong(Long::longValue)
                .filter(commit -> commit <= millis)
                .findFirst();
    }
}
