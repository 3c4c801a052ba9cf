package io.freshet.engine.state;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.io.FileStore;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.row.KeyGroups;
import io.freshet.engine.row.Keys;
import io.freshet.engine.state.TableSpec.Shape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The state of one partition of a stage: its tables, their share of the memory budget, and their durable log. One
 * thread uses it at a time. After any of its methods or its tables' throws, it is only fit to be closed.
 */
public final class PartitionState implements StateStore, AutoCloseable {
    private final Residency residency;
    private final @Nullable StateLog log;
    private final Map<TableSpec, MapTable> maps = new HashMap<>();
    private final Map<TableSpec, BagTable> bags = new HashMap<>();

    private boolean sealed;

    private PartitionState(Residency residency, @Nullable StateLog log) {
        this.residency = residency;
        this.log = log;
    }

    /**
     * Restores the state of some key groups, within the budget.
     *
     * @param files what a checkpoint returned; or the lists of all partitions at one checkpoint, one after another,
     *     however many partitions there were
     * @throws FreshetException with {@code ErrorCode.CORRUPT} if a file is damaged or missing
     */
    public static PartitionState open(KeyGroups groups, List<StateFile> files, FileStore store, Scratch scratch) {
        Journal journal = new Journal(scratch);
        Residency residency = new Residency(groups, scratch, journal);
        StateLog log = new StateLog(groups, store, residency, journal);
        try {
            log.restore(files);
        } catch (RuntimeException e) {
            residency.close();
            throw e;
        }
        return new PartitionState(residency, log);
    }

    /** Empty state for all key groups, which tracks no changes and takes no checkpoint. */
    public static PartitionState transientState(Scratch scratch) {
        return new PartitionState(
                new Residency(new KeyGroups(0, KeyGroups.COUNT), scratch, new Journal(scratch)), null);
    }

    @Override
    public StateMap map(String name) {
        return mapTable(new TableSpec(name, Shape.MAP, 0, 0));
    }

    @Override
    public OrderedStateMap orderedMap(String name) {
        return mapTable(new TableSpec(name, Shape.ORDERED_MAP, 0, 0));
    }

    @Override
    public StateMultimap multimap(String name) {
        return bagTable(new TableSpec(name, Shape.BAGS, 1, 0));
    }

    @Override
    public StateBags bags(String name, int count, long appendOnly) {
        return bagTable(new TableSpec(name, Shape.BAGS, count, appendOnly));
    }

    @Override
    public StateBags temporaryBags(String name, int count) {
        return bagTable(new TableSpec(name, Shape.TEMPORARY_BAGS, count, 0));
    }

    @Override
    public void forget(Keys keys, Set<String> spared) {
        residency.tables().stream()
                .filter(table -> !spared.contains(table.spec().name()))
                .forEach(new Forgetting(keys)::in);
    }

    private MapTable mapTable(TableSpec spec) {
        return maps.computeIfAbsent(spec, absent -> new MapTable(firstUse(absent)));
    }

    private BagTable bagTable(TableSpec spec) {
        checkArgument(spec.bags() >= 1 && spec.bags() <= StateBags.MAX_BAGS, "%s bags to a key", spec.bags());
        return bags.computeIfAbsent(spec, absent -> new BagTable(firstUse(absent)));
    }

    private Table firstUse(TableSpec spec) {
        checkState(!sealed || !spec.durable(), "%s was not asked for when its operator was made", spec);
        return residency.table(spec);
    }

    /**
     * Notes that the operator has asked for all its durable tables.
     *
     * @throws FreshetException if entries were restored for any other, as the operator would go on without them
     */
    public void seal() {
        sealed = true;
        List<String> unused = residency.tables().stream()
                .filter(table -> table.entries() > 0)
                .map(Table::spec)
                .filter(spec -> !maps.containsKey(spec) && !bags.containsKey(spec))
                .map(TableSpec::name)
                .toList();
        if (!unused.isEmpty()) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "the stored state has the tables %s, which this Freshet would not read. Run the Freshet that wrote it, or drop and recreate the view or sink that it belongs to"
                            .formatted(unused));
        }
    }

    /**
     * Makes the tables durable, in at most one new file, and in none if nothing has changed. No cursor may be in use.
     *
     * @return all the files that now make up the partition, in order; deleting the others is left to the caller, since
     *     another partition may still list them
     */
    public List<StateFile> checkpoint(String location) {
        if (log == null) {
            throw new IllegalStateException("Transient state takes no checkpoint");
        }
        List<StateFile> files = log.checkpoint(location);
        residency.reloadWhatFits();
        return files;
    }

    /**
     * Starts or adds to the next checkpoint's file, if the tables have grown by enough. No cursor may be in use.
     *
     * @param location where the file goes if this starts it; the checkpoint's own location is then not used
     */
    public void writeAhead(String location) {
        if (log != null) {
            log.writeAhead(location);
        }
    }

    /** Spills if the process's state is over the budget. Open cursors and probes stay valid. */
    public void trim() {
        residency.trim();
    }

    /** Lets other threads make this partition spill, until {@link #resume}. Meanwhile it may only be closed. */
    public void pause() {
        residency.pause();
    }

    /** Takes the partition back into use. It throws if a spill failed while it was paused. */
    public void resume() {
        residency.resume();
    }

    /** The size of the tables, in memory and spilled. */
    public long bytes() {
        return residency.tables().stream().mapToLong(Table::memoryBytes).sum() + spilledBytes();
    }

    /** The size of the entries alone, without the garbage that their tables have yet to reclaim. */
    public long liveBytes() {
        return residency.liveBytes();
    }

    /** The size of the entries on local disk. */
    public long spilledBytes() {
        return residency.spilledBytes();
    }

    /** Gives back the memory and the local disk. */
    @Override
    public void close() {
        try (log) {
            residency.close();
        }
    }
}
