package io.freshet.runtime.session;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.runtime.definition.ViewDefinition;
import io.freshet.runtime.maintain.ViewRows;
import io.freshet.runtime.query.FileCache;
import io.freshet.runtime.query.IndexedRows;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A recent moment of each view that is being looked up, so that a lookup need not ask the coordinator. One reader at a time
 * fetches a newer moment, while the others go on with the last. Any thread may use it.
 */
public final class RecentViews {
    /** A moment older than this is replaced. */
    private static final long FRESH_NANOS = Duration.ofMillis(50).toNanos();
    /** A moment older than this is not even used while it is being replaced. */
    private static final long USABLE_NANOS = Duration.ofSeconds(1).toNanos();

    /** A moment that was slow to index is kept this many times as long as that took, so that indexing leaves time to read. */
    private static final int INDEXING_DIVISOR = 10;

    private static final Duration PAUSE = Duration.ofMillis(50);

    private final FileCache files;
    private final Cache<String, Entry> entries =
            CacheBuilder.newBuilder().expireAfterAccess(Duration.ofMinutes(1)).build();
    private final AtomicLong changedNanos = new AtomicLong(System.nanoTime());

    private record Moment(ViewDefinition view, long askedNanos, long indexingNanos, ViewRows read, IndexedRows rows) {}

    private static final class Entry {
        final Lock fetching = new ReentrantLock();
        volatile @Nullable Moment moment;
    }

    public RecentViews(MemoryBudget budget) {
        files = new FileCache(budget);
    }

    FileCache files() {
        return files;
    }

    /** Makes every later lookup see what has been done so far. */
    public void changed() {
        changedNanos.accumulateAndGet(System.nanoTime(), Math::max);
    }

    /** The rows of a view, at a moment after the last change and after the given {@link System#nanoTime}. */
    IndexedRows read(ViewDefinition view, long afterNanos, Call call) {
        Entry entry = entries.getIfPresent(view.id());
        entry = entry != null ? entry : entries.asMap().computeIfAbsent(view.id(), unused -> new Entry());
        long now = System.nanoTime();
        long usable = Math.max(Math.max(afterNanos, changedNanos.get()), now - USABLE_NANOS);
        Moment moment = entry.moment;
        long rest = moment == null ? 0 : Math.min(USABLE_NANOS / 4, INDEXING_DIVISOR * moment.indexingNanos());
        long fresh = Math.max(usable, now - Math.max(FRESH_NANOS, rest));
        while (!serves(moment, view, fresh)) {
            boolean mayGoOn = serves(moment, view, usable);
            if (mayGoOn ? entry.fetching.tryLock() : Uninterruptibles.tryLockUninterruptibly(entry.fetching, PAUSE)) {
                try {
                    moment = entry.moment;
                    if (!serves(moment, view, fresh)) {
                        moment = fetch(view, moment, call);
                        entry.moment = moment;
                    }
                } finally {
                    entry.fetching.unlock();
                }
                break;
            }
            if (mayGoOn) {
                break;
            }
            call.checkCancelled();
            moment = entry.moment;
        }
        ViewRows read = requireNonNull(moment).read();
        if (read.staleness() != null) {
            call.notice(view.title() + " is not up to date: " + read.staleness());
        }
        return moment.rows();
    }

    @SuppressWarnings("ReferenceEquality") // Comparing plans would cost more than the lookup.
    private static boolean serves(@Nullable Moment moment, ViewDefinition view, long afterNanos) {
        return moment != null && moment.view() == view && moment.askedNanos() > afterNanos;
    }

    private Moment fetch(ViewDefinition view, @Nullable Moment last, Call call) {
        long asked = System.nanoTime();
        ViewRows read = ViewRows.of(view, call.maintenance().read(List.of(view.id()), call));
        long arrived = System.nanoTime();
        IndexedRows rows = serves(last, view, Long.MIN_VALUE)
                ? requireNonNull(last).rows().at(read.image(), read.memory())
                : new IndexedRows(
                        files, call.deployment().tables().load(view), view.columns(), read.image(), read.memory());
        return new Moment(view, asked, System.nanoTime() - arrived, read, rows);
    }
}
