package io.freshet.runtime.control;

import io.freshet.engine.state.StateFile;
import io.freshet.iceberg.read.TableImage;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One checkpoint of a whole deployment: all that recovery needs.
 *
 * @param positions by source or table id, how far the common epoch has read
 * @param jobs by view or sink id
 * @param errorsFile the log of bad input; absent while there is none
 */
public record EpochRecord(
        long epoch,
        Map<String, String> positions,
        Map<String, JobRecord> jobs,
        @Nullable String errorsFile) {
    public static final EpochRecord NONE = new EpochRecord(0, Map.of(), Map.of(), null);

    /**
     * One view, sink or subscription.
     *
     * @param revision that of the plan whose state this is
     * @param positions by input id, how far it has read; absent if it is at the common epoch
     * @param stages by stage id, the state files of each partition
     * @param image a view's rows when it was last at the common epoch; absent if it never was
     * @param imageEpoch that epoch, or 0
     * @param spans which snapshots of its table hold the latest epochs
     */
    public record JobRecord(
            String revision,
            @Nullable Map<String, String> positions,
            Map<String, List<List<StateFile>>> stages,
            OutputRecord output,
            @Nullable TableImage image,
            long imageEpoch,
            Times times,
            List<Span> spans) {
        /** The recorded changes that its consumer lacks: those in the outbox, and those staged for a commit. */
        public OutboxRecord.Extent pending() {
            long committed = spans.isEmpty() ? 0 : spans.get(spans.size() - 1).through();
            Stream<OutboxRecord.Extent> staged = Stream.ofNullable(output.table())
                    .flatMap(table -> table.partsAfter(committed).stream())
                    .map(part -> new OutboxRecord.Extent(1, part.rows(), part.bytes(), Long.MAX_VALUE));
            return OutboxRecord.Extent.of(
                    Stream.concat(staged, Stream.of(output.outbox().extent())));
        }

        public JobRecord at(Map<String, String> newPositions) {
            return new JobRecord(revision, newPositions, stages, output, image, imageEpoch, times, spans);
        }

        public JobRecord with(OutputRecord newOutput, List<Span> newSpans) {
            return new JobRecord(revision, positions, stages, newOutput, image, imageEpoch, times, newSpans);
        }
    }

    /** A job's outbox, which is empty if the record lacks the job. */
    public OutboxRecord outboxOf(String id) {
        JobRecord job = jobs.get(id);
        return job == null ? OutboxRecord.EMPTY : job.output().outbox();
    }

    /** The files in the deployment's state folder that this record needs, but for those of its outboxes. */
    public Set<String> files() {
        Set<String> files = new HashSet<>();
        jobs.values().stream()
                .flatMap(job -> Stream.concat(job.stages().values().stream(), job.output().index().values().stream()))
                .flatMap(List::stream)
                .flatMap(List::stream)
                .forEach(file -> files.add(file.location()));
        if (errorsFile != null) {
            files.add(errorsFile);
        }
        return files;
    }
}
