package io.freshet.engine.state;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.row.Keys;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One named table: a few shards, each made on its first write. A shard is the unit of spilling and of reclaiming
 * garbage, so neither stops a step for a whole table, and a table can be partly in memory.
 */
final class Table {
    static final int SHARDS = 32;

    private static final int PREFETCH_ROWS = 128;

    /** An upper estimate of what an entry takes in memory beyond its bytes in a file. */
    private static final int RESIDENT_OVERHEAD = 96;

    private final TableSpec spec;
    private final int number;
    private final Residency residency;
    private final Journal journal;
    private final @Nullable Shard[] shards = new Shard[SHARDS];
    private long memoryBytes;

    /** Where prefetched bytes go, so that the compiler keeps the reads. */
    @SuppressWarnings("unused")
    private int prefetched;

    Table(TableSpec spec, int number, Residency residency, Journal journal) {
        this.spec = spec;
        this.number = number;
        this.residency = residency;
        this.journal = journal;
    }

    TableSpec spec() {
        return spec;
    }

    int number() {
        return number;
    }

    @Nullable
    Shard shard(long hash) {
        return shards[residency.shardOf(hash)];
    }

    /** The shard that this change is about to be made to. A batch of changes ends with {@link #afterWrite}. */
    Shard shardToChange(Entry change) {
        int index = residency.shardOf(change.hash);
        Shard shard = shards[index];
        if (shard == null) {
            shard = newResident();
            shards[index] = shard;
        } else if (shard instanceof DiskShard) {
            record(change);
        }
        return shard;
    }

    /** Finds shards as they are now, even once they have been replaced by copies. */
    LongFunction<@Nullable Shard> pinShards() {
        @Nullable Shard[] pinned = shards.clone();
        return hash -> pinned[residency.shardOf(hash)];
    }

    /** To be called before each row is probed. Now and then it starts the memory reads of the rows ahead. */
    void prefetch(Keys keys, int row) {
        if (row % PREFETCH_ROWS == 0) {
            prefetch(keys, row, Math.min(keys.size(), row + PREFETCH_ROWS));
        }
    }

    /** The same for a search of each row's value in one bag of its key. */
    void prefetch(Keys keys, int bag, BytesColumn values, int row) {
        prefetch(keys, row);
        if (row % PREFETCH_ROWS == 0) {
            Entry entry = new Entry();
            entry.bag = bag;
            for (int next = row; next < Math.min(keys.size(), row + PREFETCH_ROWS); next++) {
                entry.setKey(keys, next);
                entry.value.set(values, next);
                prefetched += shard(entry.hash) instanceof ResidentBags resident ? resident.prefetchValue(entry) : 0;
            }
        }
    }

    private void prefetch(Keys keys, int start, int end) {
        int sum = 0;
        for (int row = start; row < end; row++) {
            Shard shard = shard(keys.hashAt(row));
            sum += shard == null ? 0 : shard.prefetchSlot(keys.hashAt(row));
        }
        for (int row = start; row < end; row++) {
            Shard shard = shard(keys.hashAt(row));
            sum += shard == null ? 0 : shard.prefetchKey(keys.hashAt(row));
        }
        prefetched = sum;
    }

    /** Reclaims garbage, settles with the budget, and spills if that is spent. */
    void afterWrite() {
        settle();
        residency.trim();
    }

    void settle() {
        for (int index = 0; index < SHARDS; index++) {
            if (shards[index] instanceof ResidentShard resident) {
                if (resident.isMostlyGarbage()) {
                    move(index, newResident());
                } else if (resident.isNearlyFull()) {
                    move(index, newSpilled());
                }
            }
        }
        account();
    }

    void spillLargestShard() {
        int largest = -1;
        long largestBytes = 0;
        for (int index = 0; index < SHARDS; index++) {
            if (shards[index] instanceof ResidentShard resident && resident.memoryBytes() > largestBytes) {
                largest = index;
                largestBytes = resident.memoryBytes();
            }
        }
        move(largest, newSpilled());
    }

    /** Brings back the spilled shards whose size in memory passes the test. */
    void reloadWhile(LongPredicate fits) {
        for (int index = 0; index < SHARDS; index++) {
            if (shards[index] instanceof DiskShard spilled
                    && fits.test(spilled.liveBytes() + RESIDENT_OVERHEAD * spilled.entries())) {
                move(index, newResident());
                account();
                residency.trim();
            }
        }
    }

    boolean hasSpilled() {
        return Arrays.stream(shards).anyMatch(DiskShard.class::isInstance);
    }

    private void move(int index, Shard target) {
        Shard source = requireNonNull(shards[index]);
        shards[index] = target;
        if (target instanceof DiskShard) {
            // The cache may then grow into the shard's room while the tree is built.
            account();
        }
        if (isTracked() && source instanceof ResidentShard resident) {
            resident.scanChanges(this::record);
        }
        source.scanForCopy(target::apply);
        if (isTracked() && target instanceof ResidentShard resident) {
            resident.markClean();
        }
        source.release();
    }

    private boolean isTracked() {
        return spec.durable() && journal.isRecording();
    }

    private void record(Entry change) {
        if (isTracked()) {
            journal.add(number, change);
        }
    }

    private Shard newResident() {
        return switch (spec.shape()) {
            case MAP -> new ResidentMap();
            case ORDERED_MAP -> new ResidentOrderedMap();
            case BAGS, TEMPORARY_BAGS -> new ResidentBags(spec.bags(), spec.appendOnly());
        };
    }

    private Shard newSpilled() {

        return switch (spec.shape()) {
            case MAP, ORDERED_MAP -> new DiskMap(residency.cache());
            case BAGS, TEMPORARY_BAGS -> new DiskBags(residency.cache());
        };
    }

    private void account() {
        long bytes = sum(Shard::memoryBytes);
        if (bytes != memoryBytes) {
            long change = bytes - memoryBytes;
            memoryBytes = bytes;
            residency.account(change);
        }
    }

    long memoryBytes() {
        return memoryBytes;
    }

    long spilledBytes() {
        return sum(shard -> shard instanceof DiskShard ? shard.liveBytes() : 0);
    }

    long liveBytes() {
        return sum(Shard::liveBytes);
    }

    boolean isEmpty() {
        return entries() == 0;
    }

    long entries() {
        return sum(Shard::entries);
    }

    /** How many resident records have changed or died since they were last written. */
    long touchedRecords() {
        return sum(shard -> shard instanceof ResidentShard resident ? resident.touchedRecords() : 0);
    }

    /** Whether a resident shard has changed. The changes of the others are in the journal. */
    boolean hasChanges() {
        return Arrays.stream(shards)
                .anyMatch(shard -> shard instanceof ResidentShard resident && resident.hasChanges());
    }

    private long sum(ToLongFunction<Shard> measure) {
        long sum = 0;
        for (Shard shard : shards) {
            sum += shard == null ? 0 : measure.applyAsLong(shard);
        }
        return sum;
    }

    void scan(Consumer<Entry> sink) {
        for (int index = 0; index < SHARDS; index++) {
            scan(index, sink);
        }
    }

    void scan(int index, Consumer<Entry> sink) {
        Shard shard = shards[index];
        if (shard != null) {
            shard.scan(sink);
        }
    }

    void scanChanges(int index, Consumer<Entry> sink) {
        if (shards[index] instanceof ResidentShard resident) {
            resident.scanChanges(sink);
        }
    }

    void markClean() {
        for (Shard shard : shards) {
            if (shard instanceof ResidentShard resident) {
                resident.markClean();
            }
        }
        account();
    }

    /** Empties the table and gives its memory back. Its pages go with the partition's file. */
    void clear() {
        Arrays.fill(shards, null);
        account();
    }
}
