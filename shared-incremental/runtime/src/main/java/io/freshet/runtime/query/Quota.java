package io.freshet.runtime.query;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import org.jspecify.annotations.Nullable;

/** About how many rows each task of a query may read. */
final class Quota {
    private final long rows;
    private volatile boolean reached;

    Quota(long rows) {
        this.rows = rows;
    }

    /** Whether some task has left rows unread. */
    boolean reached() {
        return reached;
    }

    DeltaStream limit(DeltaStream stream) {
        return new DeltaStream() {
            private long read;

            @Override
            public @Nullable Delta next() {
                if (read >= rows) {
                    reached = true;
                    return null;
                }
                Delta delta = stream.next();
                read += delta == null ? 0 : delta.size();
                return delta;
            }

            @Override
            public void close() {
                stream.close();
            }
        };
    }
}
