package io.freshet.iceberg.read;

import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.operator.Consolidation;
import io.freshet.engine.source.Split;
import io.freshet.engine.type.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.util.PartitionMap;

/**
 * Whole files that went and whole files that came, read as their net difference. A copy-on-write commit must be read
 * in full, but the rows that it only copied need not reach a query.
 */
record NetSplit(int lane, List<FileSplit> files) implements Split {
    private static final long MEMORY_BYTES = 64L << 20;

    /** Groups the splits of whole files by partition, and keeps the groups that have both a removal and an addition. */
    static List<List<FileSplit>> groups(List<FileSplit> splits, Map<Integer, PartitionSpec> specs) {
        List<FileSplit> whole =
                splits.stream().filter(split -> split.unless() == null).toList();
        Collection<List<FileSplit>> groups = List.of(whole);
        // Under two specs, a copied row may be in any partition.
        if (whole.stream().map(split -> split.file().spec().specId()).distinct().count() == 1) {
            PartitionMap<List<FileSplit>> partitions = PartitionMap.create(specs);
            for (FileSplit split : whole) {
                partitions
                        .computeIfAbsent(
                                split.file().spec().specId(),
                                split.file().file().partition(),
                                ArrayList::new)
                        .add(split);
            }
            groups = partitions.values();
        }
        return groups.stream()
                .filter(group ->
                        group.stream().map(FileSplit::removal).distinct().count() == 2)
                .sorted(Comparator.comparing(group -> group.get(0).file().location()))
                .toList();
    }

    DeltaStream read(List<Type> types, Function<FileSplit, DeltaStream> open) {
        Scratch scratch = new Scratch(new MemoryBudget(MEMORY_BYTES), Path.of(System.getProperty("java.io.tmpdir")));
        return Consolidation.of(DeltaStream.concat(files, open), types, scratch);
    }
}
