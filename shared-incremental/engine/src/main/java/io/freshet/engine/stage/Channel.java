package io.freshet.engine.stage;

import io.freshet.engine.type.Type;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One input of a stage, and how rows reach its partitions.
 *
 * @param key the columns whose hash picks the partition; with none, partition 0 gets all; if absent, rows stay where they are
 */
public record Channel(
        String stageId,
        int input,
        List<Type> types,
        @Nullable List<Integer> key) implements Serializable {}
