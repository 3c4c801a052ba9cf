package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.source.Source;
import io.freshet.engine.time.LookupJoin;
import io.freshet.iceberg.read.TableImage;
import io.freshet.iceberg.read.TableSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Table;

/**
 * Steps the jobs that are behind, each by itself, toward the common epoch: its positions in sources and tables, and its
 * views' images at the last checkpoint. A job joins in a checkpoint, when those images are current.
 */
final class CatchUp {
    private final Roster roster;
    private final Stepper stepper;
    private final long stepRows;

    /** Where a job must get to in one of its inputs. */
    private record Target(String id, Source source, String position, boolean external) {}

    CatchUp(Roster roster, Stepper stepper, long stepRows) {
        this.roster = roster;
        this.stepper = stepper;
        this.stepRows = stepRows;
    }

    /** Gives each job that has something to read one step, and says whether any had. */
    boolean step() {
        boolean any = false;
        for (Job job : roster.laggingJobs()) {
            Optional<List<Target>> targets = targets(job);
            if (targets.isPresent()
                    && (!job.near() || !unreached(job, targets.get()).isEmpty())) {
                read(job, targets.get());
                any = true;
            }
        }
        return any;
    }

    /** Whether a checkpoint now would bring some job to the common epoch. */
    boolean wantsCheckpoint() {
        return roster.laggingJobs().stream().anyMatch(this::mayJoin);
    }

    private boolean mayJoin(Job job) {
        return job.near()
                && roster.viewsOf(job).stream().allMatch(Job::common)
                && roster.inputsOf(job).stream()
                        .allMatch(input ->
                                (input.hasReached(job.ticket()) || input.error() != null) && input.hasCopied(job));
    }

    /** Takes the checkpoint of each job that is behind, right after the common epoch has taken its own. */
    void checkpoint(long commonEpoch) {
        for (Job job : roster.laggingJobs()) {
            List<Target> targets = mayJoin(job) ? targets(job).orElse(null) : null;
            while (targets != null && job.stepped() && !unreached(job, targets).isEmpty()) {
                read(job, targets);
            }
            if (job.stepped()) {
                stepper.step(job.id(), List.of(job), Map.of(), true, targets != null);
            }
            if (job.stepped() && targets != null) {
                job.reachedCommon(commonEpoch);
            }
        }
    }

    /** The job's targets, if it can be stepped now. */
    private Optional<List<Target>> targets(Job job) {
        if (!job.output().ready()) {
            return Optional.empty();
        }
        boolean inOrder = job.definition().plan().dependsOnOrder();
        List<Target> targets = new ArrayList<>();
        for (Input input : roster.inputsOf(job)) {
            Source source = input.source(inOrder);
            String position = input.position();
            if (source == null || position == null) {
                return Optional.empty();
            }
            targets.add(new Target(input.id(), source, position, !input.isTable()));
        }
        for (Job view : roster.viewsOf(job)) {
            Table table = view.output().iceberg();
            TableImage image = view.image();
            if (table == null || image == null) {
                return Optional.empty();
            }
            Plan plan = view.definition().plan();
            Source source = new TableSource(table, plan.schema(), () -> image, plan.appendOnly(), inOrder);
            targets.add(new Target(view.id(), source, requireNonNull(view.imagePosition()), false));
        }
        return Optional.of(targets);
    }

    private static List<Target> unreached(Job job, List<Target> targets) {
        return targets.stream()
                .filter(target -> {
                    String position = requireNonNull(job.positions().get(target.id()));
                    return !position.equals(target.position())
                            && (!target.external() || target.source().backlog(position, target.position()) > 0);
                })
                .toList();
    }

    private void read(Job job, List<Target> targets) {
        List<Target> unreached = unreached(job, targets);
        Set<String> lookedUp = LookupJoin.tablesOf(job.definition().plan());
        List<Target> first = unreached.stream()
                .filter(target -> lookedUp.contains(target.id()))
                .toList();
        List<Target> pending = first.isEmpty() ? unreached : first;
        Map<String, Stepper.Read> reads = new HashMap<>();
        Map<String, String> ends = new HashMap<>();
        long remaining = (long) unreached.size() - pending.size();
        for (Target target : pending) {
            try {
                Source source = target.source();
                String from = requireNonNull(job.positions().get(target.id()));
                Job.announce(List.of(job), target.id(), source);
                Source.Range range = source.next(from, target.position(), Math.max(1, stepRows / pending.size()));
                long backlog = source.backlog(range.end(), target.position());
                reads.put(target.id(), new Stepper.Read(source, range.splits(), target.external(), backlog == 0));
                ends.put(target.id(), range.end());
                remaining += backlog;
            } catch (RuntimeException e) {
                readFailed(job, target, e);
                return;
            }
        }
        Stepper.Result result = stepper.step(job.id(), List.of(job), reads, false, false);
        for (Target target : pending) {
            Throwable failure = result.failedReads().get(target.id());
            if (failure != null) {
                readFailed(job, target, failure);
                return;
            }
        }
        if (job.stepped()) {
            job.positions().putAll(ends);
            job.progressed(result.rows(), remaining, remaining == 0);
        }
    }

    private void readFailed(Job job, Target target, Throwable failure) {
        boolean fromScratch = TableSource.EMPTY.equals(job.positions().get(target.id()));
        if (!target.external() && !fromScratch && Trouble.is(failure, ErrorCode.HISTORY_LOST)) {
            roster.rebuild(job, failure);
        } else {
            roster.fail(job, failure);
        }
    }
}
