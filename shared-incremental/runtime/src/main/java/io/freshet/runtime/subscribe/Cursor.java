package io.freshet.runtime.subscribe;

import com.google.common.collect.Iterables;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One reader's way through a {@link ChangeFeed}. A fetch that fails leaves it where it was. */
public final class Cursor implements AutoCloseable {
    /** A fetch ends early once its rows take this much memory. */
    private static final long MAX_FETCH_BYTES = 64L << 20;

    private final ChangeFeed feed;

    private Place place;
    private @Nullable DeltaStream stream;
    private @Nullable Delta batch;
    private long streamRows;
    private long streamEpoch;

    /** All up to an epoch has been read, but for the snapshot, if there is one; and so have some rows of what is next. */
    private record Place(long epoch, ChangeFeed.@Nullable Snapshot snapshot, long rows, long sinceMillis) {}

    /** A cursor at the changes that come after an epoch, and not before a time. */
    public Cursor(ChangeFeed feed, long epoch, long sinceMillis) {
        this.feed = feed;
        place = new Place(epoch, null, 0, sinceMillis);
    }

    /** A cursor at the first row of a snapshot. */
    public Cursor(ChangeFeed feed, ChangeFeed.Snapshot snapshot) {
        this.feed = feed;
        place = new Place(snapshot.epoch(), snapshot, 0, 0);
    }

    /** The relation's columns, then {@code op} and {@code rw_timestamp}. */
    public Schema columns() {
        List<Field> all = feed.columns().fields();
        return new Schema(all.subList(0, all.size() - 1));
    }

    /** Up to this many of the next rows; none only if there are none now. */
    public List<Delta> fetch(long count) {
        Place before = place;
        List<Delta> rows = new ArrayList<>();
        try {
            long bytes = 0;
            for (long wanted = count; wanted > 0 && bytes < MAX_FETCH_BYTES; ) {
                Delta next = next(wanted);
                if (next == null) {
                    break;
                }
                rows.add(next.withColumns(
                        next.columns().subList(0, next.columns().size() - 1)));
                wanted -= next.size();
                bytes += next.retainedBytes();
            }
            return rows;
        } catch (RuntimeException e) {
            place = before;
            close();
            throw e;
        }
    }

    private @Nullable Delta next(long most) {
        while (batch == null || streamRows <= place.rows()) {
            DeltaStream open = stream == null ? open() : stream;
            if (open == null) {
                return null;
            }
            stream = open;
            batch = open.next();
            if (batch == null) {
                close();
                place = new Place(streamEpoch, null, 0, place.sinceMillis());
            } else {
                streamRows += batch.size();
            }
        }
        int unread = (int) (streamRows - place.rows());
        int size = (int) Math.min(most, unread);
        place = new Place(place.epoch(), place.snapshot(), place.rows() + size, place.sinceMillis());
        int first = batch.size() - unread;
        return size == batch.size()
                ? batch
                : batch.take(IntStream.range(first, first + size).toArray(), size);
    }

    private @Nullable DeltaStream open() {
        if (place.snapshot() != null) {
            streamEpoch = place.epoch();
            return place.snapshot().rows().get();
        }
        EpochChanges next = Iterables.getFirst(feed.next(place.epoch()), null);
        if (next == null) {
            return null;
        }
        streamEpoch = next.epoch();
        return next.millis() < place.sinceMillis() ? DeltaStream.empty() : next.read();
    }

    @Override
    public void close() {
        DeltaStream open = stream;
        stream = null;
        batch = null;
        streamRows = 0;
        if (open != null) {
            open.close();
        }
    }
}
