package io.freshet.iceberg.maintain;

import com.google.common.primitives.Longs;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * What a commit notes in both the snapshot's summary and the table's properties, where expiry cannot erase it.
 *
 * @param rows the table's live rows
 * @param foreign whether some of them may not be Freshet's
 */
record Stamp(String deployment, String writer, long epoch, long rows, boolean foreign) {
    static final String DEPLOYMENT = "freshet.deployment";
    static final String WRITER = "freshet.writer";
    static final String EPOCH = "freshet.epoch";
    static final String ROWS = "freshet.rows";
    static final String FOREIGN = "freshet.foreign-rows";

    /** The stamp among these properties; one that is damaged counts as absent. */
    static @Nullable Stamp read(@Nullable Map<String, String> properties) {
        if (properties == null) {
            return null;
        }
        String deployment = properties.get(DEPLOYMENT);
        String writer = properties.get(WRITER);
        Long epoch = Longs.tryParse(properties.getOrDefault(EPOCH, ""));
        Long rows = Longs.tryParse(properties.getOrDefault(ROWS, ""));
        if (deployment == null || writer == null || epoch == null || rows == null) {
            return null;
        }
        return new Stamp(deployment, writer, epoch, rows, !"false".equals(properties.get(FOREIGN)));
    }

    /** Whether this is the snapshot that the writer committed for the epoch. */
    static boolean marks(@Nullable Snapshot snapshot, String writer, long epoch) {
        Stamp stamp = snapshot == null ? null : read(snapshot.summary());
        return stamp != null && stamp.writer.equals(writer) && stamp.epoch == epoch;
    }

    Map<String, String> properties() {
        return Map.of(
                DEPLOYMENT, deployment,
                WRITER, writer,
                EPOCH, Long.toString(epoch),
                ROWS, Long.toString(rows),
                FOREIGN, Boolean.toString(foreign));
    }
}
