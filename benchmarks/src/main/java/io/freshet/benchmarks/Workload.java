package io.freshet.benchmarks;

import java.util.List;

/** A backlog of events, and a query over it that both engines accept as written. */
interface Workload {
    List<Topic> topics();

    String query();

    /** The query's result, worked out with neither engine. */
    Fingerprint expected();

    default long events() {
        return topics().stream().mapToLong(Topic::size).sum();
    }
}
