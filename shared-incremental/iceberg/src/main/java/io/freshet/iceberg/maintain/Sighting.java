package io.freshet.iceberg.maintain;

import io.freshet.engine.source.Split;
import java.util.List;
import java.util.Map;

/**
 * What a look at the table found.
 *
 * @param base the table now
 * @param replaced the live rows that each file held before a compaction took it away
 * @param splits the rows that the position index must learn before it fits this base
 * @param needsStep whether the base holds only once the writer has read the splits
 */
record Sighting(Base base, Map<String, Long> replaced, List<Split> splits, boolean needsStep) {
    static Sighting of(Base base) {
        return new Sighting(base, Map.of(), List.of(), false);
    }
}
