package io.freshet.runtime.monitor;

import com.google.common.collect.ImmutableList;
import io.freshet.runtime.maintain.Figures;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A figure that is watched.
 *
 * @param name words in lower case, joined by underscores and ending in the unit
 * @param counter whether it only grows while this process holds the lease
 * @param reader gives null where the figure does not apply
 */
public record Metric<T>(String name, boolean counter, String help, Function<T, @Nullable Number> reader) {
    public static final ImmutableList<Metric<Report>> OF_PROCESS = ImmutableList.of(
            new Metric<>("maintainer", false, "1 if this process maintains the views", report -> report.here() ? 1 : 0),
            new Metric<>(
                    "epoch",
                    false,
                    "The number of the last step",
                    report -> report.overview().statistics().epoch()),
            new Metric<>(
                    "checkpoints",
                    true,
                    "Checkpoints taken",
                    report -> report.overview().checkpoints().count()),
            new Metric<>(
                    "checkpoint_seconds",
                    true,
                    "Time spent on checkpoints",
                    report -> report.overview().checkpoints().seconds()),
            new Metric<>("memory_used_bytes", false, "Memory held by state, buffers and indexes", Report::usedBytes),
            new Metric<>(
                    "memory_limit_bytes", false, "The memory past which state spills to disk", Report::limitBytes));

    public static final ImmutableList<Metric<Report.Relation>> OF_RELATION = ImmutableList.of(
            new Metric<>("failing", false, "1 if it is failing", relation -> relation.error() == null ? 0 : 1),
            new Metric<>(
                    "lag_seconds",
                    false,
                    "How long the oldest change that it lacks has been known of",
                    relation -> relation.lagMillis() == null ? null : relation.lagMillis() / 1e3),
            figure("rows", true, "Rows read from a source or table, or changed in a view or sink", Figures::rows),
            figure("backlog_rows", false, "About how many rows it has yet to read", Figures::backlogRows),
            figure(
                    "watermark_timestamp_seconds",
                    false,
                    "Its watermark",
                    figures -> figures.watermarkMicros() == null ? null : figures.watermarkMicros() / 1e6),
            figure("state_bytes", false, "The size of its state", Figures::stateBytes),
            figure("errors", true, "Bad values, broken messages and failed expressions", Figures::errors),
            figure(
                    "commits",
                    true,
                    "Commits to its table or target",
                    figures -> figures.commits().count()),
            figure(
                    "commit_seconds",
                    true,
                    "Time spent on those commits",
                    figures -> figures.commits().seconds()),
            figure("slot_bytes", false, "The log that its replication slot holds back", Figures::retainedBytes));

    private static Metric<Report.Relation> figure(
            String name, boolean counter, String help, Function<Figures, @Nullable Number> reader) {
        return new Metric<>(
                name, counter, help, relation -> relation.figures() == null ? null : reader.apply(relation.figures()));
    }

    public @Nullable Double read(T subject) {
        Number value = reader.apply(subject);
        return value == null ? null : value.doubleValue();
    }
}
