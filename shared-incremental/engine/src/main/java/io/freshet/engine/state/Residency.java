package io.freshet.engine.state;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.row.KeyGroups;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The tables of one partition, and the choice of what leaves memory when the budget asks.
 *
 * <p>It belongs to one thread, except while it is paused: then any thread that needs memory may make it spill.
 */
final class Residency implements MemoryBudget.Holder, AutoCloseable {
    /** The size below which a table is not worth a spill. */
    private static final long TINY_TABLE_BYTES = 64 << 10;

    /** Resident shards make way for a cache of this fraction of what is spilled, which holds far more than the inner nodes. */
    private static final int CACHED_FRACTION = 16;

    private final KeyGroups groups;
    private final MemoryBudget budget;
    private final Journal journal;
    private final NodeCache cache;
    private final int shardScale;
    private final List<Table> tables = new ArrayList<>();
    private volatile long spareBytes;
    private boolean paused;
    private @Nullable RuntimeException failureWhilePaused;

    Residency(KeyGroups groups, Scratch scratch, Journal journal) {
        this.groups = groups;
        this.journal = journal;
        budget = scratch.budget();
        cache = new NodeCache(scratch, this::account);
        shardScale = (Table.SHARDS << 16) / (groups.end() - groups.first());
        budget.register(this);
    }

    MemoryBudget budget() {
        return budget;
    }

    NodeCache cache() {
        return cache;
    }

    List<Table> tables() {
        return tables;
    }

    int shardOf(long hash) {
        int group = KeyGroups.groupOf(hash);
        checkArgument(groups.contains(group), "A key of group %s reached the partition with %s", group, groups);
        return ((group - groups.first()) * shardScale) >>> 16;
    }

    Table table(TableSpec spec) {
        for (Table table : tables) {
            if (table.spec().name().equals(spec.name())) {
                checkState(table.spec().equals(spec), "%s was asked for as %s", table.spec(), spec);
                return table;
            }
        }
        Table table = new Table(spec, tables.size(), this, journal);
        tables.add(table);
        return table;
    }

    /** Records that a table or the cache has changed size by this much. */
    void account(long change) {
        budget.add(change);
        long spare = cache.spareBytes();
        for (Table table : tables) {
            spare += isTiny(table) ? 0 : table.memoryBytes();
        }
        spareBytes = spare;
    }

    private boolean isTiny(Table table) {
        return table.memoryBytes() <= Math.min(TINY_TABLE_BYTES, budget.limit() / 32);
    }

    /** Brings the process's state back within the budget. A cache that is short of memory takes it from larger holders. */
    void trim() {
        if (cache.takePressed() && spareBytes < budget.largestSpareBytes() / 2) {
            cache.grow();
        }
        if (budget.room() < 0) {
            budget.relieve(this);
        }
        journal.abandonIfLargerThan(this::liveBytes);
    }

    @Override
    public long spareBytes() {
        return spareBytes;
    }

    @Override
    public void shed() {
        Optional<Table> largest =
                tables.stream().filter(table -> !isTiny(table)).max(Comparator.comparingLong(Table::memoryBytes));
        if (largest.isPresent() && cache.spareBytes() <= spilledBytes() / CACHED_FRACTION) {
            largest.get().spillLargestShard();
        } else if (cache.spareBytes() > 0) {
            cache.shrink();
        }
    }

    @Override
    public synchronized boolean shedIfIdle() {
        if (!paused) {
            return false;
        }
        try {
            shed();
        } catch (RuntimeException e) {
            // A shard may be half copied. That fails this partition's next task, and not the one that asked.
            failureWhilePaused = e;
            close();
        }
        return true;
    }

    synchronized void pause() {
        paused = true;
    }

    synchronized void resume() {
        paused = false;
        if (failureWhilePaused != null) {
            throw failureWhilePaused;
        }
    }

    /** Brings spilled shards back while that leaves the budget ample room, and deletes the file with the last. */
    void reloadWhatFits() {
        for (Table table : tables) {
            table.reloadWhile(bytes -> budget.room() + cache.memoryBytes() - bytes > budget.limit() / 4);
        }
        if (tables.stream().noneMatch(Table::hasSpilled)) {
            cache.close();
        }
    }

    /** About what a base file would take. */
    long liveBytes() {
        return tables.stream().mapToLong(Table::liveBytes).sum();
    }

    long spilledBytes() {
        return tables.stream().mapToLong(Table::spilledBytes).sum();
    }

    @Override
    public synchronized void close() {
        paused = false;
        budget.unregister(this);
        tables.forEach(Table::clear);
        try (journal) {
            cache.close();
        }
    }
}
