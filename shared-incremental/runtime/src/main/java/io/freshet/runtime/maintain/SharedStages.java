package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import io.freshet.engine.stage.Dataflow;
import io.freshet.engine.stage.Stage;
import io.freshet.engine.stage.StageWork;
import io.freshet.engine.stage.TaskReport;
import io.freshet.sql.rewrite.Sharing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Runs once the operators that jobs at the common epoch have in common. Each job goes on recording such a stage's files as
 * those of its own, so one that falls behind, or is alone after a restart, needs nothing of the others. Sharing starts right
 * after a checkpoint, from the files of one of the jobs.
 */
final class SharedStages {
    private final Roster roster;
    private final int partitions;
    private final Map<String, Shared> byId = new HashMap<>();

    /** The jobs among which operators were last matched. A job that is put back to a record has new states. */
    private Set<StageStates> matched = Set.of();

    private record Shared(String id, StageStates states, List<Use> uses) {
        void tellUsers() {
            for (Use use : uses) {
                use.states.copy(use.ownStage(), states, id, use.equals(uses.get(0)));
            }
        }
    }

    private record Use(Job job, StageStates states, int operator) {
        String ownStage() {
            return Dataflow.stageOf(job.id(), operator);
        }
    }

    SharedStages(Roster roster, int partitions) {
        this.roster = roster;
        this.partitions = partitions;
    }

    /** Matches the operators of the common jobs, before a step of theirs, if there is a new one among them. */
    void match(List<Job> jobs) {
        Set<StageStates> present = Set.copyOf(Lists.transform(jobs, Job::states));
        if (!matched.containsAll(present) && present.stream().allMatch(StageStates::isDurable)) {
            ListMultimap<Sharing.Signature, Use> uses = ArrayListMultimap.create();
            for (Job job : jobs) {
                Sharing.signatures(
                                job.definition().plan(),
                                id -> roster.input(id).map(Input::isTable).orElse(true))
                        .forEach((operator, signature) -> uses.put(signature, new Use(job, job.states(), operator)));
            }
            uses.asMap().values().stream().filter(equal -> equal.size() > 1).forEach(this::unite);
            matched = present;
        }
    }

    private void unite(Collection<Use> equal) {
        Shared shared = byId.values().stream()
                .filter(known -> known.uses.stream().anyMatch(equal::contains))
                .findFirst()
                .orElseGet(() -> startFrom(equal.iterator().next()));
        byId.values().forEach(known -> known.uses.removeAll(equal));
        shared.uses.addAll(equal);
        shared.tellUsers();
    }

    private Shared startFrom(Use use) {
        Shared shared =
                new Shared("shared/" + UUID.randomUUID(), new StageStates(Map.of(), partitions), new ArrayList<>());
        shared.states.copy(shared.id, use.states, use.ownStage(), true);
        byId.put(shared.id, shared);
        return shared;
    }

    /** Forgets the jobs that are gone or behind, and the stages that no job uses. */
    void prune() {
        for (Shared shared : byId.values()) {
            if (shared.uses.removeIf(use -> roster.job(use.job.id())
                    .filter(job -> job.states().equals(use.states))
                    .isEmpty())) {
                shared.tellUsers();
            }
        }
        byId.values().removeIf(shared -> shared.uses.isEmpty());
    }

    /** By operator id, the shared stages that a job uses. */
    Map<Integer, String> of(Job job) {
        Map<Integer, String> stages = new HashMap<>();
        for (Shared shared : byId.values()) {
            shared.uses.stream()
                    .filter(use -> use.states.equals(job.states()))
                    .forEach(use -> stages.put(use.operator, shared.id));
        }
        return stages;
    }

    /** The relations that an owner's errors and failures belong to. */
    List<String> relationsOf(String owner) {
        Shared shared = byId.get(owner);
        return shared == null
                ? List.of(owner)
                : shared.uses.stream().map(use -> use.job.id()).distinct().toList();
    }

    boolean has(Stage stage) {
        return byId.containsKey(stage.id());
    }

    StageWork work(Stage stage, boolean checkpoint) {
        return requireNonNull(byId.get(stage.id())).states.work(stage, checkpoint, false, null);
    }

    void ran(StageWork work, boolean checkpoint, List<TaskReport> reports) {
        Shared shared = requireNonNull(byId.get(work.stage().id()));
        shared.states.ran(work, checkpoint, reports);
        shared.tellUsers();
    }

    /** Among the stages that are to stay in memory, puts each shared one in the place of those that it stands for. */
    void substitute(Set<String> stageIds) {
        for (Shared shared : byId.values()) {
            shared.uses.forEach(use -> stageIds.remove(use.ownStage()));
            stageIds.add(shared.id);
        }
    }
}
