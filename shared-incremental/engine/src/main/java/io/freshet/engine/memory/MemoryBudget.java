package io.freshet.engine.memory;

import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The bytes that state and buffered rows may hold between them. Any thread may use it.
 *
 * <p>A quarter is for rows on their way from one operator to another, which ask before they take it. The rest is for
 * state, which grows first and is then asked to spill. So a large step never drives state out of memory, and large state
 * never sends a small step's rows to disk.
 */
public final class MemoryBudget {
    private final long limit;
    private final AtomicLong held = new AtomicLong();
    private final AtomicLong buffered = new AtomicLong();
    private final AtomicLong peak = new AtomicLong();
    private final Set<Holder> holders = ConcurrentHashMap.newKeySet();

    /** State that can move to disk. */
    public interface Holder {
        /** How much it could free. Any thread may call this. */
        long spareBytes();

        /** Frees some memory. Only the thread that is using the holder may call this. */
        void shed();

        /** Frees some memory unless a thread is using the holder, and says whether it did. Any thread may call this. */
        boolean shedIfIdle();
    }

    public MemoryBudget(long limit) {
        this.limit = limit;
    }

    public long limit() {
        return limit;
    }

    public long used() {
        return held.get() + buffered.get();
    }

    /** The most that has been in use at once. */
    public long peak() {
        return peak.get();
    }

    /** Records that state has grown, or with a negative number shrunk. */
    public void add(long bytes) {
        held.addAndGet(bytes);
        peak.accumulateAndGet(used(), Math::max);
    }

    /**
     * How much state may still grow by; negative if some should spill. A sixteenth of the budget is kept back, for what
     * the batches in progress add before they settle.
     */
    public long room() {
        return limit / 16 * 11 - held.get();
    }

    /** What one task may use for the rows or groups that it is working on, which are not counted. */
    public long workingBytes() {
        return Math.max(64 << 10, Math.min(16 << 20, limit / 16));
    }

    /** Takes memory for buffered rows, if their share has that much left. */
    boolean tryBuffer(long bytes) {
        if (buffered.addAndGet(bytes) > limit / 4) {
            buffered.addAndGet(-bytes);
            return false;
        }
        peak.accumulateAndGet(used(), Math::max);
        return true;
    }

    void releaseBuffered(long bytes) {
        buffered.addAndGet(-bytes);
    }

    public void register(Holder holder) {
        holders.add(holder);
    }

    public void unregister(Holder holder) {
        holders.remove(holder);
    }

    /** The most that any one holder could free. */
    public long largestSpareBytes() {
        return holders.stream().mapToLong(Holder::spareBytes).max().orElse(0);
    }

    /**
     * Has the largest holders spill until state fits. One that another thread is using will do so after its own next
     * write, so it is waited for while the excess is small.
     *
     * @param caller the holder that this thread is using
     */
    public void relieve(Holder caller) {
        Set<Holder> busy = new HashSet<>();
        while (room() < 0) {
            Holder largest = holders.stream()
                    .filter(holder -> holder.spareBytes() > 0 && !busy.contains(holder))
                    .max(Comparator.comparingLong(Holder::spareBytes))
                    .orElse(null);
            if (largest == null) {
                return;
            }
            if (largest.equals(caller)) {
                caller.shed();
            } else if (!largest.shedIfIdle()) {
                if (-room() <= limit / 64) {
                    return;
                }
                busy.add(largest);
            }
        }
    }
}
