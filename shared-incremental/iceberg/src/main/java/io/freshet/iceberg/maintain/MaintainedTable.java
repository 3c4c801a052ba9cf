package io.freshet.iceberg.maintain;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Delta;
import io.freshet.engine.operator.OperatorFactory;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.read.LocatedRows;
import io.freshet.iceberg.read.Positions;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.upkeep.Effort;
import io.freshet.iceberg.write.Offload;
import io.freshet.iceberg.write.WriteTarget;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The coordinator's side of a table that Freshet writes. Steps add to the tail, a checkpoint makes it durable, and a task
 * commits what is durable. One thread calls every method, and none but {@link #open} does I/O.
 *
 * <p>If a step throws or is abandoned, this object and the writer's state must both be restored from the last record.
 */
public final class MaintainedTable {
    private final Table table;
    private final WriteSpec spec;
    private final IndexShape shape;
    private final Offload offload;
    private final Inspector inspector;
    private final OperatorFactory writer;
    private final SplitReader.Factory locatedRows;
    private final boolean partitionedByKey;
    private final Tail tail;
    private final UpkeepSchedule schedule;
    private final Map<Integer, MemoryRows> memory = new TreeMap<>();
    private final Map<Long, String> locations = new HashMap<>();

    private Base base;
    private boolean caughtUp;
    private boolean dirty;
    private @Nullable TableRecord checkpointed;
    private @Nullable TableRecord durable;
    private long publishedEpoch = Base.NEVER;

    /** Whether a task has yet to find what the table holds. Until then it is not stepped. */
    private boolean unsurveyed;

    /** What the writer must learn in its next step. */
    private @Nullable Sighting sighting;

    /** The step that last fitted the index to other files. No task runs until a record covers it. */
    private long rebasedEpoch = Base.NEVER;

    private WriteTarget target;
    /** Whether the writer has yet to hear of {@link #target}. */
    private boolean retargeted;

    private @Nullable WriterCommand command;
    private boolean taskRunning;
    private boolean taskFailed;

    private MaintainedTable(Table table, WriteSpec spec, @Nullable TableRecord record, Offload offload) {
        this.offload = offload;
        this.table = table;
        this.spec = spec;
        schedule = new UpkeepSchedule(table);
        shape = record == null
                ? IndexShape.of(spec)
                : record.shape().continuedBy(spec, record.base().indexed());
        TableMetadata metadata = Inspector.withNewColumns(
                table,
                spec,
                record == null
                        ? List.of()
                        : record.shape().hashed().stream()
                                .filter(shape.hashed()::contains)
                                .toList());
        inspector = new Inspector(table, spec, metadata);
        target = inspector.target();
        writer = new TableWriter.Factory(target, spec, shape);
        locatedRows = LocatedRows.readers(table, spec.schema());
        if (record == null) {
            base = inspector.emptyBase(metadata);
            tail = new Tail(List.of(), Base.NEVER);
            unsurveyed = metadata.currentSnapshot() != null;
            partitionedByKey = base.indexed() || (unsurveyed && !spec.history());
            dirty = true;
        } else {
            base = record.base();
            tail = new Tail(record.tail(), record.epoch());
            caughtUp = record.caughtUp();
            checkpointed = record;
            durable = record;
            schedule.abandon(record.garbage());
            schedule.recorded(record.garbage());
            partitionedByKey = base.indexed();
            Optional<Base> unmoved = inspector.glance(metadata, base, record.tail(), record.epoch());
            unsurveyed = unmoved.isEmpty();
            moveTo(unmoved.orElse(base));
        }
    }

    /**
     * Starts or resumes writing. The table gains the columns that it lacks. A writer may resume with more columns than its
     * record had, and keeps its index: to take one of the older rows away, give it NULL in those.
     *
     * @param record null for a new or rebuilt pipeline, which adopts the rows that the table holds
     * @throws FreshetException if the table cannot take the rows, is another deployment's, or is ahead of the record
     */
    public static MaintainedTable open(Table table, WriteSpec spec, @Nullable TableRecord record) {
        return open(table, spec, record, Offload.NONE);
    }

    /** The same, with delete files written and rows compacted elsewhere. */
    public static MaintainedTable open(Table table, WriteSpec spec, @Nullable TableRecord record, Offload offload) {
        if (record != null && record.version() != TableRecord.VERSION) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "The record of table \"%s\" has format version %d, but this release reads version %d"
                            .formatted(spec.name(), record.version(), TableRecord.VERSION));
        }
        return new MaintainedTable(table, spec, record, offload);
    }

    /** Takes the query's changes as input 0 and the located rows as input 1, and outputs the net changes. */
    public OperatorFactory writer() {
        return writer;
    }

    /** Reads the splits of a {@link StepWork}. */
    public SplitReader.Factory locatedRows() {
        return locatedRows;
    }

    public List<Type> locatedTypes() {
        return ImmutableList.<Type>builder()
                .addAll(spec.schema().types())
                .add(Type.VARCHAR, Type.BIGINT)
                .build();
    }

    /** The columns by which both of the writer's inputs are partitioned; absent if rows may stay where they are. */
    public Optional<List<Integer>> partitionKey() {
        return partitionedByKey ? Optional.of(shape.keyColumns(spec.schema())) : Optional.empty();
    }

    /** Whether the table may be stepped. If not, a task makes it so, whatever the duties. */
    public boolean ready() {
        return !unsurveyed;
    }

    /** Whether the writer should run soon, even with no input. */
    public boolean needsStep() {
        return sighting != null || indexIsSpent();
    }

    /**
     * Starts a step. The writer must run if there is work, and in a checkpoint step if the table is {@link #dirty}.
     *
     * @param caughtUpNow whether this step brings the query's result up to date; only the first such step matters
     */
    public Optional<StepWork> beginStep(long epoch, boolean caughtUpNow) {
        checkState(ready(), "Table %s is not ready for epoch %s", spec.name(), epoch);
        boolean adopt = sighting != null && sighting.replaced().isEmpty();
        boolean adopting = !caughtUp && base.rows() > 0 && base.indexed();
        WriterCommand next = new WriterCommand(
                base.indexed(),
                adopt,
                sighting == null ? Set.of() : fileIds(sighting.replaced().keySet()),
                adopting,
                adopting && caughtUpNow,
                base.foreign(),
                indexIsSpent(),
                retargeted ? target : null);
        retargeted = false;
        if (caughtUpNow && !caughtUp) {
            caughtUp = true;
            dirty = true;
        }
        if (sighting == null && !adopting && next.target() == null && !(spec.appendOnly() && base.indexed())) {
            return Optional.empty();
        }
        command = next;
        return Optional.of(new StepWork(sighting == null ? List.of() : sighting.splits(), next));
    }

    /**
     * Ends a step, with the reports of the writer's partitions that made one.
     *
     * @throws FreshetException if what looked like a compaction changed rows
     */
    public void finishStep(long epoch, boolean checkpoint, List<Serializable> reports) {
        List<WriterReport> written = reports.stream()
                .map(WriterReport.class::cast)
                .sorted(Comparator.comparingInt(WriterReport::partition))
                .toList();
        if (command != null) {
            finishCommand(epoch, command, written);
            command = null;
        }
        for (WriterReport report : written) {
            take(epoch, report);
        }
        if (checkpoint) {
            checkState(memory.isEmpty(), "The writer of %s missed the checkpoint of epoch %s", spec.name(), epoch);
            tail.checkpoint(epoch);
            checkpointed = new TableRecord(
                    TableRecord.VERSION, epoch, caughtUp, base, tail.parts(), schedule.garbage(), shape);
            dirty = false;
        }
    }

    /** With {@link #memoryRows}, the rows as of the last step. */
    public TableImage image() {
        return base.image().withTail(tail.whole().staged(), tail.whole().deleted());
    }

    /** The rows that are in no file yet, each with weight 1. */
    public List<Delta> memoryRows() {
        return memory.values().stream().flatMap(rows -> rows.live().stream()).toList();
    }

    /** The committed snapshot. */
    public TableImage published() {
        return base.image();
    }

    /** The latest recorded epoch at which the rows are known to be those of {@link #published}, or -1. */
    public long publishedEpoch() {
        return publishedEpoch;
    }

    /** The record of the last checkpoint step. */
    public TableRecord record() {
        return requireNonNull(checkpointed, "There has been no checkpoint");
    }

    /** Notes that a record is durable, so that its changes may be committed. */
    public void recorded(TableRecord record) {
        if (durable != null && record.epoch() <= durable.epoch()) {
            return;
        }
        durable = record;
        schedule.recorded(record.garbage());
        Set<String> dead = tail.recorded(record.epoch());
        schedule.abandon(dead);
        locations.keySet().removeAll(fileIds(dead));
        notePublished();
    }

    /** Whether recorded changes wait for a commit. Those of a pipeline that has not caught up do not. */
    public boolean unpublished() {
        return durable != null && durable.caughtUp() && tail.hasChangesUpTo(durable.epoch());
    }

    /** Whether anything has changed since the last checkpoint step. */
    public boolean dirty() {
        return dirty;
    }

    /** Whether input should pause until a commit succeeds. */
    public boolean tailFull() {
        return unpublished() && tail.isFull();
    }

    /** Whether a task may start. If not, one is running, or a compaction has yet to be followed by a step and a record. */
    public boolean idle() {
        return !taskRunning
                && sighting == null
                && command == null
                && rebasedEpoch <= (durable == null ? Base.NEVER : durable.epoch());
    }

    /** What to do in the background now. There is none until the last task has been completed or has failed. */
    public Optional<Task> nextTask(Duties duties) {
        long recordedEpoch = durable == null ? Base.NEVER : durable.epoch();
        if (!idle()) {
            return Optional.empty();
        }
        if (unsurveyed && durable == null) {
            Base empty = base;
            return start(() -> inspector.adopt(empty), () -> {});
        }
        Publisher publisher =
                new Publisher(table, spec, inspector, base, tail.parts(), recordedEpoch, offload, duties.nowMillis());
        if (unsurveyed) {
            return start(publisher::look, () -> {});
        }
        boolean publish = duties.publish() && unpublished();
        // Changes that waited for one compaction go first, or a slow compaction could starve them.
        boolean overdue = publish && (rebasedEpoch > base.epoch() || tail.isFull());
        if (duties.upkeep()
                && durable != null
                && durable.caughtUp()
                && !overdue
                && schedule.claim(duties.nowMillis())) {
            UpkeepSchedule.Round round = schedule.begin(duties, tail.whole().staged(), recordedEpoch);
            return start(() -> publisher.upkeep(duties, round), () -> schedule.finished(round));
        }
        if (publish) {
            tail.offer(recordedEpoch);
            Changes changes = tail.whole();
            long rowsBefore = base.rows();
            Task alone = start(publisher::publish, () -> schedule.committed(changes, rowsBefore))
                    .orElseThrow();
            return Optional.of(new JointCommit.Part() {
                @Override
                public Runnable run() {
                    return alone.run();
                }

                @Override
                public Optional<Draft> draft() {
                    return publisher.draft();
                }
            });
        }
        return taskFailed ? start(publisher::look, () -> {}) : Optional.empty();
    }

    /** Notes that the task threw. What it left undone, or unknown, is taken up by a later one. */
    public void taskFailed() {
        taskRunning = false;
        taskFailed = true;
        schedule.failed();
    }

    /** Makes upkeep due now, with this effort. */
    public void vacuum(Effort effort) {
        schedule.vacuum(effort);
    }

    /** Whether that upkeep has yet to end, or the index has yet to follow it. */
    public boolean vacuuming() {
        return schedule.vacuuming() || sighting != null;
    }

    private Optional<Task> start(Supplier<Sighting> work, Runnable done) {
        taskRunning = true;
        return Optional.of(() -> {
            Sighting found = work.get();
            WriteTarget latest = inspector.target();
            return () -> {
                taskRunning = false;
                taskFailed = false;
                unsurveyed = false;
                done.run();
                if (!latest.hasLayoutOf(target)) {
                    target = latest;
                    retargeted = true;
                }
                if (found.needsStep()) {
                    sighting = found;
                }
                if (found.replaced().isEmpty()) {
                    moveTo(found.base());
                }
            };
        });
    }

    /** An append-only table is indexed only until its adoption is committed, unless foreign rows may share its keys. */
    private boolean indexIsSpent() {
        return spec.appendOnly()
                && base.indexed()
                && caughtUp
                && !(base.foreign() && spec.key() != null)
                && tail.whole().deleted().isEmpty()
                && sighting == null
                && !taskRunning
                && !unsurveyed;
    }

    private void finishCommand(long epoch, WriterCommand finished, List<WriterReport> reports) {
        if (sighting != null && finished.adopt()) {
            sighting = null;
            dirty = true;
        } else if (sighting != null && !finished.replaced().isEmpty()) {
            reconcile(
                    epoch,
                    sighting,
                    reports.stream().mapToLong(WriterReport::remapped).sum());
            sighting = null;
        } else if (finished.dropIndex()) {
            base = base.withFiles(null);
            rebasedEpoch = epoch;
            dirty = true;
        }
    }

    private void reconcile(long epoch, Sighting found, long remapped) {
        moveTo(found.base());
        long expected = found.replaced().entrySet().stream()
                .mapToLong(file -> file.getValue() - tail.whole().deletedRows(file.getKey()))
                .sum();
        if (remapped != expected) {
            throw spec.changedOutside("a rewrite altered %d of its rows".formatted(expected - remapped));
        }
        tail.rebase(epoch, found.replaced().keySet());
        rebasedEpoch = epoch;
        dirty = true;
    }

    private void take(long epoch, WriterReport report) {
        dirty = true;
        if (report.flushed()) {
            memory.remove(report.partition());
        } else if (!report.held().deltas().isEmpty() || !report.released().isEmpty()) {
            MemoryRows rows = memory.computeIfAbsent(report.partition(), partition -> new MemoryRows());
            report.held().deltas().forEach(rows::add);
            report.released().forEach(ordinal -> rows.remove((int) ordinal));
        }
        report.staged().forEach(file -> register(file.location()));
        Map<String, Positions> deleted = new HashMap<>();
        report.deleted()
                .forEach((file, positions) ->
                        deleted.put(requireNonNull(locations.get(file), "A delete in an unknown file"), positions));
        tail.add(new Changes(epoch, report.staged(), deleted));
    }

    private void moveTo(Base newBase) {
        base = newBase;
        tail.committed(base.epoch());
        locations.clear();
        if (base.files() != null) {
            base.files().keySet().forEach(this::register);
        }
        tail.whole().staged().forEach(file -> register(file.location()));
        notePublished();
    }

    private void notePublished() {
        boolean current = durable != null && durable.caughtUp() && !unpublished();
        publishedEpoch = Math.max(publishedEpoch, durable != null && current ? durable.epoch() : base.epoch());
    }

    private void register(String location) {
        String other = locations.put(Places.fileId(location), location);
        checkState(other == null || other.equals(location), "%s and %s have the same hash", location, other);
    }

    private static Set<Long> fileIds(Set<String> files) {
        return files.stream().map(Places::fileId).collect(Collectors.toUnmodifiableSet());
    }
}
