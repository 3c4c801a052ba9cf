package io.freshet.runtime.maintain;

import io.freshet.runtime.control.Span;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which snapshot of a job's table holds its rows at which of the latest epochs. */
final class Timeline {
    private static final int MAX_SPANS = 32;

    private final Deque<Span> spans;
    /** Recorded epochs between which the rows did not change, and that the table has yet to take. */
    private final Deque<Span> awaited = new ArrayDeque<>();

    private boolean changed = true;

    Timeline(List<Span> recorded) {
        spans = new ArrayDeque<>(recorded);
    }

    /** Notes that the rows may differ from those of the last record. */
    void changed() {
        changed = true;
    }

    /** Notes a durable checkpoint at which the job was at the common epoch. Its steps have these numbers. */
    void recorded(long commonEpoch, long lastEpoch) {
        if (changed) {
            add(awaited, new Span(commonEpoch, lastEpoch, null));
        } else {
            Deque<Span> latest = awaited.isEmpty() ? spans : awaited;
            Span last = latest.removeLast();
            latest.add(new Span(last.from(), lastEpoch, last.snapshotId()));
        }
        changed = false;
    }

    /** Notes that a snapshot has the rows of an epoch. After a compaction, another has the same. */
    void published(long epoch, @Nullable Long snapshotId) {
        while (!awaited.isEmpty() && awaited.getFirst().from() <= epoch) {
            Span span = awaited.removeFirst();
            if (span.covers(epoch)) {
                add(spans, span);
            } else {
                changed |= awaited.isEmpty();
            }
        }
        if (!spans.isEmpty() && spans.getLast().covers(epoch)) {
            Span last = spans.removeLast();
            spans.add(new Span(last.from(), last.through(), snapshotId));
        }
    }

    List<Span> spans() {
        return List.copyOf(spans);
    }

    private static void add(Deque<Span> list, Span span) {
        list.add(span);
        if (list.size() > MAX_SPANS) {
            list.removeFirst();
        }
    }
}
