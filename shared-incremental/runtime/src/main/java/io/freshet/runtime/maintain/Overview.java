package io.freshet.runtime.maintain;

import io.freshet.runtime.Statistics;
import io.freshet.runtime.control.Status;
import java.util.Map;

/**
 * How maintenance stands, by definition id.
 *
 * @param epochs the epoch that each view's and sink's rows belong to
 * @param metadataLocations of the tables that this process has open for writing
 * @param figures known only in the maintaining process
 */
public record Overview(
        Map<String, Status> statuses,
        Map<String, Long> epochs,
        Map<String, String> metadataLocations,
        Map<String, Figures> figures,
        Timing checkpoints,
        Statistics statistics) {
    static final Overview NONE = new Overview(Map.of(), Map.of(), Map.of(), Map.of(), Timing.NONE, Statistics.NONE);
}
