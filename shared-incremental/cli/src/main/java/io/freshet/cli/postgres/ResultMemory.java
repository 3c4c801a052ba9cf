package io.freshet.cli.postgres;

import java.util.concurrent.atomic.AtomicLong;

/**
 * One connection's part of the memory that holds results until their clients read them. A connection always has room for
 * an equal share, and may take more while the others leave it free.
 */
final class ResultMemory {
    private final PostgresService.Limits limits;
    private final AtomicLong heldByAll;
    private long held;

    ResultMemory(PostgresService.Limits limits, AtomicLong heldByAll) {
        this.limits = limits;
        this.heldByAll = heldByAll;
    }

    /** What one batch of a query may take. */
    long batchBytes() {
        return limits.queryBytes();
    }

    /** Refuses if there is no room for this many more bytes. A result that has the memory to itself always has room. */
    void checkRoom(long bytes, long heldByResult) {
        long all = heldByAll.get();
        if (all > heldByResult
                && all + bytes > limits.resultBytes()
                && held + bytes > limits.resultBytes() / limits.connections()) {
            throw new Refusal("53200", "the results that clients have yet to read fill the memory kept for them");
        }
    }

    /** Counts bytes, or with a negative number frees them. */
    void add(long bytes) {
        held += bytes;
        heldByAll.addAndGet(bytes);
    }
}
