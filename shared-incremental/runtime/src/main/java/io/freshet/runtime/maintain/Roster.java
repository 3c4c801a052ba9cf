package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.freshet.engine.FreshetException;
import io.freshet.iceberg.read.TableSource;
import io.freshet.runtime.control.EpochRecord;
import io.freshet.runtime.control.EpochRecord.JobRecord;
import io.freshet.runtime.control.OutputRecord;
import io.freshet.runtime.control.Times;
import io.freshet.runtime.definition.Definition;
import io.freshet.runtime.definition.Definitions;
import io.freshet.runtime.definition.TablePlace;
import io.freshet.runtime.definition.TableSink;
import io.freshet.runtime.deployment.Deployment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The jobs and inputs that the definitions call for, and the durable record that a failed job goes back to. */
final class Roster implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Roster.class);

    private final Deployment deployment;
    private final Tickets tickets;
    private final Workshop workshop;
    private final Map<String, Job> jobs = new LinkedHashMap<>();
    private final Map<String, Input> inputs = new LinkedHashMap<>();
    private final List<Job> leaving = new ArrayList<>();
    private Definitions definitions = Definitions.NONE;
    private EpochRecord durable;

    Roster(Workshop workshop, EpochRecord durable) {
        this.workshop = workshop;
        deployment = workshop.deployment();
        tickets = workshop.tickets();
        this.durable = durable;
    }

    /** Adds and removes jobs and inputs, and says whether the definitions were new. */
    boolean follow(Definitions latest) {
        leaving.removeIf(job -> !job.output().busy());
        if (latest.equals(definitions)) {
            return false;
        }
        definitions = latest;
        for (Job job : List.copyOf(jobs.values())) {
            if (latest.byId(job.id()).isEmpty()) {
                job.output().close(true);
                leaving.add(jobs.remove(job.id()));
            }
        }
        Set<String> read = new HashSet<>();
        for (Definition.Computed definition : latest.ofType(Definition.Computed.class)) {
            read.addAll(definition.inputs());
            definition.inputs().forEach(this::addInput);
            // A replaced view may read newer ones, so the jobs are put in order anew.
            Job job = jobs.remove(definition.id());
            jobs.put(definition.id(), job == null ? start(definition) : job);
            if (job != null && !job.definition().equals(definition)) {
                redefine(job, definition);
            }
        }
        // A database keeps its log until it is read, whether or not a table wants it.
        for (Definition log : latest.logs()) {
            read.add(log.id());
            addInput(log.id());
        }
        for (String id : List.copyOf(Sets.difference(inputs.keySet(), read))) {
            requireNonNull(inputs.remove(id)).close();
        }
        return true;
    }

    private void addInput(String id) {
        Input known = inputs.get(id);
        if (definitions.require(id) instanceof Definition.Relation relation
                && !(relation instanceof Definition.Computed)
                && (known == null || !known.definition().equals(relation))) {
            inputs.put(
                    id,
                    new Input(
                            relation,
                            known == null ? durable.positions().get(id) : known.position(),
                            deployment,
                            tickets));
            Optional.ofNullable(known).ifPresent(Input::close);
        }
    }

    private Job start(Definition.Computed definition) {
        JobRecord record = durable.jobs().get(definition.id());
        boolean resumes = record != null
                && record.revision().equals(definition.revision())
                && definition.inputs().stream().flatMap(id -> job(id).stream()).allMatch(Job::common);
        Job job =
                new Job(definition, resumes ? requireNonNull(record) : recordOf(definition), durable.epoch(), workshop);
        inputsOf(job).forEach(input -> input.demand(job.ticket()));
        return job;
    }

    private void redefine(Job job, Definition.Computed definition) {
        boolean same = job.definition().revision().equals(definition.revision())
                && placeOf(job.definition()).equals(placeOf(definition))
                && job.definition().plan().schema().equals(definition.plan().schema());
        job.redefine(definition, same ? job.ticket() : tickets.next());
        if (!same) {
            job.trouble().clear();
            job.restore(recordOf(definition), deployment.nowMillis());
            restoreDependents(job);
            inputsOf(job).forEach(input -> input.demand(job.ticket()));
        }
    }

    private static Optional<TablePlace> placeOf(Definition definition) {
        return definition instanceof Definition.Located located ? Optional.of(located.place()) : Optional.empty();
    }

    /** A job that starts from nothing, while readers see the rows of its last record, if it has one. */
    private static JobRecord fresh(Definition.Computed definition, @Nullable JobRecord last) {
        Map<String, String> starts =
                Maps.toMap(definition.inputs(), id -> definition.starts().getOrDefault(id, TableSource.EMPTY));
        return last == null
                ? new JobRecord(
                        definition.revision(), starts, Map.of(), OutputRecord.NONE, null, 0, Times.NONE, List.of())
                : new JobRecord(
                        definition.revision(),
                        starts,
                        Map.of(),
                        last.output().restarted(),
                        last.image(),
                        last.imageEpoch(),
                        Times.NONE,
                        last.spans());
    }

    Definitions definitions() {
        return definitions;
    }

    EpochRecord durable() {
        return durable;
    }

    void recorded(EpochRecord record) {
        durable = record;
    }

    /** Each after the views that it reads. */
    List<Job> jobs() {
        return List.copyOf(jobs.values());
    }

    List<Job> commonJobs() {
        return jobs.values().stream().filter(Job::common).toList();
    }

    List<Job> laggingJobs() {
        return jobs.values().stream().filter(job -> !job.common()).toList();
    }

    Collection<Input> inputs() {
        return inputs.values();
    }

    Optional<Job> job(String id) {
        return Optional.ofNullable(jobs.get(id));
    }

    Optional<Input> input(String id) {
        return Optional.ofNullable(inputs.get(id));
    }

    List<Input> inputsOf(Job job) {
        return job.definition().inputs().stream()
                .flatMap(id -> input(id).stream())
                .toList();
    }

    List<Job> viewsOf(Job job) {
        return job.definition().inputs().stream()
                .flatMap(id -> job(id).stream())
                .toList();
    }

    List<Job> readersOf(String id) {
        return jobs.values().stream()
                .filter(job -> job.definition().inputs().contains(id))
                .toList();
    }

    /** The inputs that are a sink's table. */
    List<Input> inputsFedBy(Job job) {
        if (job.definition() instanceof TableSink sink) {
            return input(sink.tableId()).stream().toList();
        }
        return inputs.values().stream()
                .filter(input -> placeOf(job.definition()).filter(input::isAt).isPresent())
                .toList();
    }

    /** Whether a job of this id exists, or has been dropped with a task still running. */
    boolean writes(String id) {
        return jobs.containsKey(id)
                || leaving.stream()
                        .anyMatch(job -> job.id().equals(id) && job.output().busy());
    }

    /** Puts a job, and all that depend on it, back to the durable record, from where each catches up by itself. */
    void fail(Job job, Throwable failure) {
        job.trouble().failed(failure);
        leaveBehind(job);
    }

    void leaveBehind(Job job) {
        job.restore(recordOf(job.definition()), deployment.nowMillis());
        restoreDependents(job);
    }

    /**
     * Deals with a table or view whose files since the job's position are gone: the job starts again from nothing, and
     * writes only the difference. A history cannot be made again, so it fails.
     */
    void rebuild(Job job, Throwable failure) {
        if (job.keepsHistory()) {
            fail(job, failure);
            return;
        }
        LOG.warn("{} is rebuilt: {}", job.definition().title(), FreshetException.describe(failure));
        job.restore(fresh(job.definition(), recordOf(job.definition())), deployment.nowMillis());
        restoreDependents(job);
    }

    private void restoreDependents(Job job) {
        for (Definition dependent : definitions.dependents(job.id())) {
            job(dependent.id())
                    .filter(other -> other.common() || other.stepped())
                    .ifPresent(other -> other.restore(recordOf(other.definition()), deployment.nowMillis()));
        }
    }

    /** A job's part of the durable record, with its positions spelt out. */
    private JobRecord recordOf(Definition.Computed definition) {
        JobRecord record = durable.jobs().get(definition.id());
        if (record == null || !record.revision().equals(definition.revision())) {
            return fresh(definition, record);
        }
        if (record.positions() != null) {
            return record;
        }
        Map<String, String> positions = Maps.toMap(definition.inputs(), id -> {
            JobRecord view = durable.jobs().get(id);
            return view == null
                    ? requireNonNull(durable.positions().get(id))
                    : TableSource.position(requireNonNull(view.image()));
        });
        return record.at(positions);
    }

    @Override
    public void close() {
        inputs.values().forEach(Input::close);
        jobs.values().forEach(job -> job.output().close(false));
    }
}
