package io.freshet.runtime.outbox;

import io.freshet.engine.source.Split;

/**
 * A file of changes in the warehouse.
 *
 * @param lane the partition that wrote it
 * @param rows how many changes it holds, an update counting as two
 */
public record ChangeFile(String location, int lane, long rows, long bytes) implements Split {
    public static final String SUFFIX = ".changes";
}
