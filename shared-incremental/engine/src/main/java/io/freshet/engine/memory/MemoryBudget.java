package io.freshet.engine.memory;

import java.util.concurrent.atomic.AtomicLong;

/** The bytes that state and buffered rows may hold between them. Any thread may use it; it never blocks. */
public final class MemoryBudget {
    private final long limit;
    private final AtomicLong used = new AtomicLong();

    public MemoryBudget(long limit) {
        this.limit = limit;
    }

    public long limit() {
        return limit;
    }

    public long used() {
        return used.get();
    }

    /** Records that a holder has grown, or with a negative number shrunk. */
    public void add(long bytes) {
        used.addAndGet(bytes);
    }

    /** Whether holders should move what they can to disk. */
    public boolean exceeded() {
        return used.get() > limit;
    }
}
