package io.freshet.engine.row;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.Serializable;

/** The key groups from {@code first} up to but not including {@code end}. Groups are the unit in which state moves. */
public record KeyGroups(int first, int end) implements Serializable {
    public static final int COUNT = 256;

    /** The groups that a partition owns. */
    public static KeyGroups ofPartition(int partition, int partitions) {
        checkArgument(partitions >= 1 && partitions <= COUNT, "%s partitions", partitions);
        return new KeyGroups(firstOf(partition, partitions), firstOf(partition + 1, partitions));
    }

    public static int groupOf(long hash) {
        return (int) (hash >>> 56);
    }

    public static int partitionOf(int group, int partitions) {
        return group * partitions / COUNT;
    }

    private static int firstOf(int partition, int partitions) {
        return (partition * COUNT + partitions - 1) / partitions;
    }

    public boolean contains(int group) {
        return group >= first && group < end;
    }
}
