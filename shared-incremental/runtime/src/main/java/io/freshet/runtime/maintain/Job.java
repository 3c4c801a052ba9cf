package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.expression.HostEvaluator;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.source.Source;
import io.freshet.engine.stage.Dataflow;
import io.freshet.iceberg.maintain.TableRecord;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.read.TableSource;
import io.freshet.runtime.control.EpochRecord.JobRecord;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Queued;
import io.freshet.runtime.definition.SinkDefinition;
import io.freshet.sql.statement.ObjectKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One view, sink or subscription. It is either at the common epoch, where all such jobs share each step, or behind it with positions of
 * its own: while it backfills, and after a failure has put it back to the last record.
 */
final class Job {

    private final int partitions;
    private final Trouble trouble;
    private final Output output;
    private final Timeline timeline;
    private Definition.Computed definition;
    private long ticket;

    /** What a record says of this job until it is stepped again. */
    private JobRecord resting;

    private boolean stepped;
    private StageStates states;
    private Timekeeper time;
    private @Nullable Map<String, String> positions;
    private @Nullable TableImage image;
    private @Nullable String imagePosition;
    private long imageEpoch;
    private long epoch;
    private long rowsRead;
    private long backlog;
    private long behindSinceMillis;
    private boolean near;
    /** Whether its durable rows are those of a common epoch. Behind it, each input is at a moment of its own. */
    private boolean whole;

    /** A job as a record has it, whose last step has the given number. */
    Job(Definition.Computed definition, JobRecord record, long lastEpoch, Workshop workshop) {
        this.definition = definition;
        partitions = workshop.partitions();
        trouble = workshop.trouble(definition);
        output = workshop.outputOf(definition);
        timeline = new Timeline(record.spans());
        ticket = workshop.tickets().next();
        restore(record, workshop.nowMillis());
        if (common()) {
            timeline.recorded(imageEpoch, lastEpoch);
        }
    }

    /** Takes a new form of its definition. If the plan or the table's name is new, it must then be restored. */
    void redefine(Definition.Computed newDefinition, long newTicket) {
        definition = newDefinition;
        ticket = newTicket;
        output.redefine(newDefinition);
    }

    /** Forgets all that is not in this record. */
    void restore(JobRecord record, long nowMillis) {
        if (positions == null) {
            behindSinceMillis = nowMillis;
        }
        resting = record;
        stepped = false;
        near = false;
        states = new StageStates(record.stages(), partitions);
        time = new Timekeeper(definition.plan(), record.times(), nowMillis);
        positions = record.positions() == null ? null : new HashMap<>(record.positions());
        showImage(record.image(), record.imageEpoch());
        epoch = imageEpoch;
        TableRecord table = record.output().table();
        whole = common() || table == null || table.epoch() <= imageEpoch;
        timeline.changed();
        output.reset(record);
    }

    private void showImage(@Nullable TableImage newImage, long newEpoch) {
        if (!Objects.equals(newImage, image)) {
            imagePosition = null;
        }
        image = newImage;
        imageEpoch = newEpoch;
    }

    String id() {
        return definition.id();
    }

    Definition.Computed definition() {
        return definition;
    }

    /** A ticket from when this process first saw its definition. */
    long ticket() {
        return ticket;
    }

    Trouble trouble() {
        return trouble;
    }

    Output output() {
        return output;
    }

    /** Whether it should be stepped soon, even with no input. */
    boolean needsStep() {
        return output.needsStep();
    }

    /** Whether nothing may reach its consumer for now. */
    boolean paused() {
        return definition.kind() == ObjectKind.SINK && definition.header().paused();
    }

    /** Whether its table may take what is recorded. A sink's outbox holds back by itself what is not {@link #whole}. */
    boolean mayCommit() {
        return definition.kind() == ObjectKind.SINK ? !paused() : whole;
    }

    /** Whether it has ever been at the common epoch. */
    boolean hasCaughtUp() {
        return imageEpoch > 0;
    }

    /** Whether it would lose or repeat changes if it started again from nothing. */
    boolean keepsHistory() {
        return definition instanceof Queued || (definition instanceof SinkDefinition sink && sink.history());
    }

    /** Makes its interval count as over. */
    void commitSoon() {
        output.committer().ifPresent(Rounds.Member::commitSoon);
    }

    Timeline timeline() {
        return timeline;
    }

    long stateBytes() {
        return states.bytes()
                + output.tableOutput().map(TableOutput::stateBytes).orElse(0L);
    }

    StageStates states() {
        return states;
    }

    Timekeeper time() {
        return time;
    }

    boolean common() {
        return positions == null;
    }

    /** How far it has read each input while it is behind. */
    Map<String, String> positions() {
        return requireNonNull(positions, "The job is at the common epoch");
    }

    /** Whether it has been stepped since it was restored. */
    boolean stepped() {
        return stepped;
    }

    void stepped(long stepEpoch) {
        stepped = true;
        if (common()) {
            epoch = stepEpoch;
        }
    }

    /** The common epoch that its readable rows belong to. */
    long epoch() {
        return epoch;
    }

    /** Notes what a step of its own has read and has left. */
    void progressed(long rows, long remaining, boolean nearNow) {
        rowsRead += rows;
        backlog = remaining;
        near = nearNow;
    }

    long rowsRead() {
        return rowsRead;
    }

    long backlog() {
        return common() ? 0 : backlog;
    }

    long behindSinceMillis() {
        return behindSinceMillis;
    }

    /** Whether its last step reached where the common epoch then was. */
    boolean near() {
        return near;
    }

    /** Notes that the last step was a checkpoint at the common epoch's positions. */
    void reachedCommon(long commonEpoch) {
        if (!common()) {
            positions = null;
            trouble.clear();
            commitSoon();
        }
        epoch = commonEpoch;
        showImage(definition instanceof Definition.Relation ? output.table().image() : null, commonEpoch);
    }

    /** Its rows at the last checkpoint at which it was at the common epoch. */
    @Nullable
    TableImage image() {
        return image;
    }

    /** That image, as a position for the jobs that follow this one from behind. */
    @Nullable
    String imagePosition() {
        if (imagePosition == null && image != null) {
            imagePosition = TableSource.position(image);
        }
        return imagePosition;
    }

    /** Its part of a record; if it has been stepped, its last step must have been a checkpoint. */
    JobRecord record() {
        return stepped
                ? new JobRecord(
                        definition.revision(),
                        positions == null ? null : Map.copyOf(positions),
                        states.files(),
                        output.record(),
                        image,
                        imageEpoch,
                        time.record(),
                        timeline.spans())
                : resting.with(output.record(), timeline.spans());
    }

    /** Notes that its {@link #record} is durable, as part of a checkpoint whose steps have these numbers. */
    void recorded(long commonEpoch, long lastEpoch) {
        output.recorded(lastEpoch);
        whole = stepped ? common() : whole;
        if (common()) {
            timeline.recorded(commonEpoch, lastEpoch);
        } else {
            timeline.changed();
        }
    }

    /** Its part of the durable record, with what its consumer has taken since. */
    JobRecord amend(JobRecord durable) {
        return durable.with(output.amend(durable.output()), timeline.spans());
    }

    /** Opens its output, or has that start whatever is due in the background. */
    void tend(Output.Leave leave, Output.Listener listener) {
        if (!output.isOpen()) {
            if (!trouble.mayTry()) {
                return;
            }
            Optional<String> host = definition.plan().requiredHost().filter(name -> !HostEvaluator.isAvailable(name));
            if (host.isPresent()) {
                listener.broken(new FreshetException(
                        ErrorCode.NOT_SUPPORTED,
                        "it calls a function that only %1$s can evaluate, so %1$s must maintain it"
                                .formatted(host.get())));
                return;
            }
        }
        output.tableOutput()
                .filter(TableOutput::ready)
                .ifPresent(open -> timeline.published(
                        output.committedEpoch(), open.table().published().snapshotId()));
        output.tend(leave, listener);
    }

    @Nullable
    String error() {
        return trouble.message() != null || paused()
                ? trouble.message()
                : output.trouble().message();
    }

    Optional<FreshetException> failureSince(long requestTicket) {
        return trouble.since(requestTicket)
                .or(() -> output.trouble().since(requestTicket).filter(unused -> !paused()));
    }

    /** Tells a table which of its columns any of the jobs reads, before a range of it is planned. */
    static void announce(List<Job> readers, String relationId, Source source) {
        if (source instanceof TableSource table) {
            List<Plan> plans = Lists.transform(readers, job -> job.definition().plan());
            table.announce(requireNonNull(Dataflow.columnsRead(plans).get(relationId)));
        }
    }
}
