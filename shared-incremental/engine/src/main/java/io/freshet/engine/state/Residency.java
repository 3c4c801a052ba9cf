package io.freshet.engine.state;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.io.Closer;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.row.KeyGroups;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** The tables of one partition, and the choice of which of their shards leave memory. */
final class Residency implements AutoCloseable {
    /** While the budget is only just exceeded, a table stays in memory unless it takes this fraction of it. */
    private static final int LARGE_TABLE_FRACTION = 32;

    /** The size below which a table is not worth a spill however far the budget is exceeded. */
    private static final long TINY_TABLE_BYTES = 64 << 10;

    private final KeyGroups groups;
    private final Scratch scratch;
    private final Journal journal;
    private final int shardScale;
    private final List<Table> tables = new ArrayList<>();

    Residency(KeyGroups groups, Scratch scratch, Journal journal) {
        this.groups = groups;
        this.scratch = scratch;
        this.journal = journal;
        shardScale = (Table.SHARDS << 16) / (groups.end() - groups.first());
    }

    Scratch scratch() {
        return scratch;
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

    /** Spills shards of the largest tables until the budget holds, or only small tables are left. */
    void trim() {
        while (scratch.budget().exceeded() && !tables.isEmpty()) {
            Table largest = Collections.max(tables, Comparator.comparingLong(Table::memoryBytes));
            if (largest.memoryBytes() <= smallTableBytes()) {
                break;
            }
            largest.spillLargestShard();
        }
        journal.abandonIfLargerThan(this::liveBytes);
    }

    /**
     * A partition can spill only its own tables, and the large ones may be another's. So small tables wait for those
     * to go, but what counts as small shrinks as the excess nears a quarter of the budget.
     */
    private long smallTableBytes() {
        MemoryBudget budget = scratch.budget();
        long large = budget.limit() / LARGE_TABLE_FRACTION;
        long excess = budget.used() - budget.limit();
        return Math.max(Math.min(large, TINY_TABLE_BYTES), large - 4 * excess / LARGE_TABLE_FRACTION);
    }

    /** About what a base file would take. */
    long liveBytes() {
        return tables.stream().mapToLong(Table::liveBytes).sum();
    }

    @Override
    public void close() {
        try (Closer closer = Closer.create()) {
            closer.register(journal::close);
            for (Table table : tables) {
                table.detachShards().forEach(shard -> closer.register(shard::release));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
