package io.freshet.runtime.maintain;

import com.google.common.collect.Maps;
import io.freshet.engine.plan.Bound;
import io.freshet.engine.plan.Watermark;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts what one term does, by definition id. Only the coordinator's thread uses it. */
final class Tally {
    private final Map<String, Long> rows = new HashMap<>();
    private final Map<String, Long> errors = new HashMap<>();
    private final Map<String, Timing> commits = new HashMap<>();
    private Timing checkpoints = Timing.NONE;

    void addRows(String id, long count) {
        rows.merge(id, count, Long::sum);
    }

    void addErrors(String id, long count) {
        errors.merge(id, count, Long::sum);
    }

    void committed(String id, long startNanos) {
        commits.put(id, commits.getOrDefault(id, Timing.NONE).plusOneSince(startNanos));
    }

    void checkpointed(long startNanos) {
        checkpoints = checkpoints.plusOneSince(startNanos);
    }

    Timing checkpoints() {
        return checkpoints;
    }

    /** The figures of all jobs and inputs. It forgets the counts of any other id. */
    Map<String, Figures> figures(Roster roster, long nowMillis) {
        Map<String, Figures> figures = new HashMap<>();
        Map<String, Long> watermarks = watermarks(roster, nowMillis);
        for (Input input : roster.inputs()) {
            figures.put(
                    input.id(), of(input.id(), input.backlog(), 0, watermarks.get(input.id()), input.retainedBytes()));
        }
        for (Job job : roster.jobs()) {
            figures.put(job.id(), of(job.id(), job.backlog(), job.stateBytes(), watermarks.get(job.id()), null));
        }
        List.of(rows, errors, commits).forEach(counts -> counts.keySet().retainAll(figures.keySet()));
        return figures;
    }

    private Figures of(
            String id, long backlog, long stateBytes, @Nullable Long watermark, @Nullable Long retainedBytes) {
        return new Figures(
                rows.getOrDefault(id, 0L),
                errors.getOrDefault(id, 0L),
                commits.getOrDefault(id, Timing.NONE),
                backlog,
                stateBytes,
                watermark,
                retainedBytes);
    }

    private static Map<String, Long> watermarks(Roster roster, long nowMillis) {
        Map<String, Long> least = new HashMap<>();
        for (Job job : roster.commonJobs()) {
            for (Input input : job.time().isTimed() ? roster.inputsOf(job) : List.<Input>of()) {
                Watermark declared = input.watermark();
                if (declared != null
                        && job.time().follows(input.id())
                        && !input.definition()
                                .columns()
                                .field(declared.column())
                                .type()
                                .isNumeric()) {
                    long micros = job.time().watermark(input.id(), declared, input.drained(), nowMillis);
                    least.merge(input.id(), micros, Math::min);
                    least.merge(job.id(), micros, Math::min);
                }
            }
        }
        return Maps.filterValues(least, micros -> micros != Bound.NONE);
    }
}
