package io.freshet.benchmarks;

import java.util.Map;

/** The settings that decide Flink's speed on a query, besides those that suit all queries. */
enum FlinkTuning {
    PLAIN,
    MULTI_JOIN,
    MINI_BATCH,
    TWO_PHASE,
    SPLIT_DISTINCT;

    Map<String, String> settings() {
        return switch (this) {
            case PLAIN -> Map.of();
            case MULTI_JOIN -> Map.of("table.optimizer.multi-join.enabled", "true");
            case MINI_BATCH -> miniBatch("ONE_PHASE", false);
            case TWO_PHASE -> miniBatch("TWO_PHASE", false);
            case SPLIT_DISTINCT -> miniBatch("TWO_PHASE", true);
        };
    }

    private static Map<String, String> miniBatch(String phases, boolean splitDistinct) {
        return Map.of(
                "table.exec.mini-batch.enabled", "true",
                "table.exec.mini-batch.allow-latency", "5s",
                "table.exec.mini-batch.size", "500000",
                "table.optimizer.agg-phase-strategy", phases,
                "table.optimizer.distinct-agg.split.enabled", Boolean.toString(splitDistinct));
    }
}
