package io.freshet.runtime.maintain;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.freshet.engine.stage.Stage;
import io.freshet.engine.stage.StageWork;
import io.freshet.engine.stage.StateVersion;
import io.freshet.engine.stage.TaskReport;
import io.freshet.engine.state.StateFile;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which version of its state each partition of a job's stages holds. A stage that has never run is absent. */
final class StageStates {
    private final int partitions;
    private final Map<String, List<StateVersion>> versions = new HashMap<>();
    private final Map<String, long[]> bytes = new HashMap<>();

    /** Stages whose files were written by another number of partitions, and so must be sorted anew. */
    private final Set<String> regrouped = new HashSet<>();

    StageStates(Map<String, List<List<StateFile>>> recorded, int partitions) {
        this.partitions = partitions;
        recorded.forEach((stageId, files) -> {
            if (files.size() == partitions) {
                versions.put(stageId, new ArrayList<>(Lists.transform(files, StateVersion::stored)));
            } else {
                StateVersion all =
                        StateVersion.stored(files.stream().flatMap(List::stream).toList());
                versions.put(stageId, new ArrayList<>(Collections.nCopies(partitions, all)));
                regrouped.add(stageId);
            }
        });
    }

    StageWork work(Stage stage, boolean checkpoint, boolean forced, @Nullable Serializable command) {
        List<StateVersion> current = versions.get(stage.id());
        if (current == null) {
            return new StageWork(
                    stage,
                    true,
                    true,
                    List.of(),
                    command,
                    Collections.nCopies(partitions, StateVersion.stored(List.of())));
        }
        boolean unsaved = regrouped.contains(stage.id()) || current.stream().anyMatch(version -> !version.durable());
        return new StageWork(stage, false, forced || (checkpoint && unsaved), List.of(), command, List.copyOf(current));
    }

    void ran(StageWork work, boolean checkpoint, List<TaskReport> reports) {
        String stageId = work.stage().id();
        for (TaskReport report : reports) {
            versions.computeIfAbsent(stageId, unused -> new ArrayList<>(work.versions()))
                    .set(report.partition(), report.version());
            bytes.computeIfAbsent(stageId, unused -> new long[partitions])[report.partition()] = report.stateBytes();
        }
        if (checkpoint) {
            regrouped.remove(stageId);
        }
    }

    /** Whether any process could restore all of the stages as they are. */
    boolean isDurable() {
        return versions.values().stream().flatMap(List::stream).allMatch(StateVersion::durable);
    }

    /** Gives a stage the present state of another, and its size too if that is to be counted here. */
    void copy(String stageId, StageStates other, String otherId, boolean counted) {
        versions.put(stageId, new ArrayList<>(requireNonNull(other.versions.get(otherId))));
        bytes.compute(stageId, (unused, own) -> counted ? other.bytes.get(otherId) : null);
        if (other.regrouped.contains(otherId)) {
            regrouped.add(stageId);
        } else {
            regrouped.remove(stageId);
        }
    }

    Set<String> stageIds() {
        return versions.keySet();
    }

    long bytes() {
        return bytes.values().stream().flatMapToLong(Arrays::stream).sum();
    }

    /** The files of every stage, right after a checkpoint step. */
    Map<String, List<List<StateFile>>> files() {
        return Map.copyOf(Maps.transformValues(
                versions, stage -> stage.stream().map(StateVersion::files).toList()));
    }
}
