package io.freshet.benchmarks;

import java.util.List;

/**
 * One run of a query over a backlog.
 *
 * @param limitSeconds if positive, Flink is stopped this long after its first read, and scored by what it has read
 */
record Drain(Backlog backlog, Query query, FlinkTuning tuning, Output output, int limitSeconds) {
    /** Where the result goes. */
    enum Output {
        /** A committed table. */
        ICEBERG,
        /** Nowhere. */
        BLACKHOLE,
        /** Wherever the engine can leave it to be checked. */
        ROWS,
        /** A view that a client reads while the events arrive. Only Freshet has one. */
        WATCHED
    }

    Drain(Backlog backlog, Query query, Output output) {
        this(
                backlog,
                query,
                output == Output.ROWS ? query.checking() : query.tunings().get(0),
                output,
                0);
    }

    /** The topics that the query reads. */
    List<Topic> topics() {
        return backlog.topics().stream()
                .filter(topic -> query.reads(topic.name()))
                .toList();
    }

    long events() {
        return topics().stream().mapToLong(Topic::size).sum();
    }

    /** The last entry of a column list, in a syntax that both engines share; empty if there is no watermark. */
    String watermarkOf(Topic topic) {
        return query.watermarks() && topic.timeColumn() != null
                ? ", WATERMARK FOR %1$s AS %1$s - INTERVAL '4' SECOND".formatted(topic.timeColumn())
                : "";
    }
}
