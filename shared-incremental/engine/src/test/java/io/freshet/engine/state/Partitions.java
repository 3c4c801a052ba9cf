package io.freshet.engine.state;

import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.row.KeyGroups;
import io.freshet.engine.row.Keys;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The state of all partitions of one stage, with the checkpoints, restarts and file cleanup that a runtime gives it. */
public final class Partitions implements AutoCloseable {
    private final MemoryFileStore store = new MemoryFileStore();
    private final Scratch scratch;
    private final List<PartitionState> states = new ArrayList<>();
    private List<StateFile> files = List.of();
    private int written;

    public Partitions(int count, long budget, Path directory) {
        scratch = new Scratch(new MemoryBudget(budget), directory);
        restore(count);
    }

    public int count() {
        return states.size();
    }

    public PartitionState get(int partition) {
        return states.get(partition);
    }

    public Scratch scratch() {
        return scratch;
    }

    public MemoryFileStore store() {
        return store;
    }

    public long spilledBytes() {
        return states.stream().mapToLong(PartitionState::spilledBytes).sum();
    }

    /** The rows whose keys belong to a partition. */
    public int[] rowsOf(Keys keys, int partition) {
        return IntStream.range(0, keys.size())
                .filter(row -> KeyGroups.partitionOf(keys.group(row), count()) == partition)
                .toArray();
    }

    /** Checkpoints every partition, and deletes the files that none lists. */
    public List<StateFile> checkpoint() {
        List<StateFile> listed = new ArrayList<>();
        for (PartitionState state : states) {
            listed.addAll(state.checkpoint("state-" + written++));
        }
        files = listed;
        store.files()
                .keySet()
                .retainAll(listed.stream().map(StateFile::location).toList());
        return files;
    }

    public void writeAhead() {
        states.forEach(state -> state.writeAhead("state-" + written++));
    }

    /** Drops what is in memory, and opens the last checkpoint with this many partitions. */
    public void restore(int count) {
        close();
        for (int partition = 0; partition < count; partition++) {
            states.add(PartitionState.open(KeyGroups.ofPartition(partition, count), files, store, scratch));
        }
    }

    @Override
    public void close() {
        states.forEach(PartitionState::close);
        states.clear();
    }
}
