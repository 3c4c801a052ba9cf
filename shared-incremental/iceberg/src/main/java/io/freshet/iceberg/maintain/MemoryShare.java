package io.freshet.iceberg.maintain;

import com.google.common.collect.MapMaker;
import io.freshet.engine.memory.MemoryBudget;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What one partition of one table may hold in memory rows, given how many others draw on the process's budget. */
final class MemoryShare implements AutoCloseable {
    private static final long MAX_TABLE_BYTES = 16L << 20;

    /** The parts of the budget that one table, and that all of them, may hold. */
    private static final int TABLE_DIVISOR = 32;

    private static final int ALL_DIVISOR = 4;

    private static final Map<MemoryBudget, Set<MemoryShare>> OPEN =
            new MapMaker().weakKeys().makeMap();

    private final Set<MemoryShare> open;
    private final long alone;
    private final long pool;

    MemoryShare(MemoryBudget budget, int partitions) {
        alone = Math.min(MAX_TABLE_BYTES, budget.limit() / TABLE_DIVISOR) / partitions;
        pool = budget.limit() / ALL_DIVISOR;
        open = OPEN.computeIfAbsent(budget, unused -> ConcurrentHashMap.newKeySet());
        open.add(this);
    }

    /** The share while there are few tables. */
    long most() {
        return alone;
    }

    long bytes() {
        return Math.min(alone, pool / Math.max(1, open.size()));
    }

    @Override
    public void close() {
        open.remove(this);
    }
}
