package io.freshet.runtime.maintain;

import io.freshet.engine.plan.Plan;
import io.freshet.runtime.control.OutboxRecord;
import io.freshet.runtime.outbox.ChangeFile;
import io.freshet.runtime.outbox.ChangeFileReaders;
import io.freshet.runtime.outbox.OutboxWriter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The coordinator's side of one job's outbox. Steps add loose files, a checkpoint seals them as the entry of its epoch,
 * and once that is durable, the consumer may take it.
 */
final class Outbox {
    private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);
    private static final int PAGE_ENTRIES = 64;

    private final String jobId;
    private final Workshop workshop;
    private final boolean exposed;
    private OutboxRecord current = OutboxRecord.EMPTY;
    private OutboxRecord durable = OutboxRecord.EMPTY;
    private StageStates states;
    private long recordedTaken;
    private boolean sealing;
    private boolean rewriting;

    /** An outbox; if it is {@code exposed}, users see its entries as they are, so each must be net. */
    Outbox(String jobId, Workshop workshop, boolean exposed) {
        this.jobId = jobId;
        this.workshop = workshop;
        this.exposed = exposed;
        states = new StageStates(Map.of(), workshop.partitions());
    }

    void reset(OutboxRecord record) {
        current = record;
        durable = record;
        recordedTaken = record.taken();
        states = new StageStates(Map.of(), workshop.partitions());
    }

    LastStage beginStep(Plan plan, Output.Turn turn) {
        // Behind the common epoch, a result may have rows that it never had; one that only grows cannot.
        sealing = turn.checkpoint() && (turn.caughtUp() || (exposed && plan.appendOnly()));
        rewriting = sealing && exposed && !plan.appendOnly();
        OutboxWriter.Factory writer =
                new OutboxWriter.Factory(workshop.files().store(), plan.schema(), plan.key(), plan.appendOnly());
        return new LastStage(
                        jobId + "/outbox",
                        writer,
                        1,
                        writer.partitionKey(),
                        states,
                        false,
                        workshop.files().prefix(turn.epoch()),
                        List.of())
                .with(reading(plan, rewriting ? current.loose() : List.of()));
    }

    /** What makes these files a part of a stage's input 0. */
    LastStage.Side reading(Plan plan, List<ChangeFile> files) {
        return new LastStage.Side(
                jobId + "/earlier" + plan.schema().size(),
                0,
                plan.schema().types(),
                new ChangeFileReaders(workshop.files().store(), plan.schema()),
                List.copyOf(files));
    }

    void finishStep(Output.Turn turn, List<Serializable> reports) {
        List<ChangeFile> loose = new ArrayList<>(rewriting ? List.of() : current.loose());
        for (Serializable report : reports) {
            ChangeFile file = (ChangeFile) report;
            workshop.files().written(file.location());
            loose.add(file);
        }
        current = current.withLoose(loose);
        if (sealing) {
            current = current.seal(turn.epoch(), workshop.nowMillis());
            turnPage(turn.epoch());
        }
    }

    /** Only entries that a durable record has named are paged, as the others' files are not yet known to be needed. */
    private void turnPage(long epoch) {
        if (current.entries().size() > PAGE_ENTRIES
                && current.entries().get(PAGE_ENTRIES - 1).epoch() <= durable.sealed()) {
            try {
                current =
                        current.paged(PAGE_ENTRIES, listing -> workshop.files().write(epoch, listing));
            } catch (RuntimeException e) {
                LOG.debug("The page is written at the next checkpoint", e);
            }
        }
    }

    Set<String> stageIds() {
        return states.stageIds();
    }

    OutboxRecord current() {
        return current;
    }

    /** What the consumer may take. */
    OutboxRecord durable() {
        return durable;
    }

    void recorded() {
        durable = current;
        amended();
    }

    /** Notes that the durable record has all that was trimmed so far. */
    void amended() {
        recordedTaken = durable.taken();
    }

    /** Whether the durable record still lists entries that have been trimmed. */
    boolean trimmedSinceRecord() {
        return durable.taken() > recordedTaken;
    }

    /** Drops entries, whose files go once a record has followed. */
    void trim(UnaryOperator<OutboxRecord> rest) {
        OutboxRecord before = current;
        current = rest.apply(current);
        durable = rest.apply(durable);
        if (!current.equals(before)) {
            workshop.files().released();
        }
    }

    OptionalLong waitingSinceMillis() {
        return durable.isEmpty()
                ? OptionalLong.empty()
                : OptionalLong.of(durable.extent().oldestMillis());
    }
}
