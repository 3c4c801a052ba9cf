package io.freshet.runtime.maintain;

import io.freshet.engine.operator.OperatorFactory;
import io.freshet.engine.source.Split;
import io.freshet.engine.source.SplitReader;
import io.freshet.engine.stage.Channel;
import io.freshet.engine.stage.Dataflow;
import io.freshet.engine.stage.Stage;
import io.freshet.engine.stage.StageWork;
import io.freshet.engine.type.Type;
import io.freshet.runtime.execute.StageExecutor;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stage that takes a job's result in one step, as its input 0.
 *
 * @param key the columns by which its inputs are partitioned; absent if rows may stay where they are
 * @param forced whether it must run even with no input
 * @param sides what it reads besides
 */
record LastStage(
        String id,
        OperatorFactory head,
        int inputs,
        @Nullable List<Integer> key,
        StageStates states,
        boolean forced,
        @Nullable Serializable command,
        List<Side> sides) {
    /** Splits whose rows go to one of the stage's inputs. */
    record Side(String id, int input, List<Type> types, SplitReader.Factory readers, List<Split> splits) {}

    /** The same, also reading a side unless that has no splits. */
    LastStage with(Side side) {
        return side.splits().isEmpty()
                ? this
                : new LastStage(
                        id,
                        head,
                        inputs,
                        key,
                        states,
                        forced,
                        command,
                        Stream.concat(sides.stream(), Stream.of(side)).toList());
    }

    /** Adds the sides, then whatever else the given code connects to input 0, then the stage itself. */
    void addTo(Dataflow dataflow, String owner, List<Type> types, Consumer<Channel> feed) {
        for (Side side : sides) {
            dataflow.addSource(side.id(), owner, side.readers());
            dataflow.connect(side.id(), owner, new Channel(id, side.input(), side.types(), key));
        }
        feed.accept(new Channel(id, 0, types, key));
        dataflow.addStage(id, owner, head, inputs);
    }

    /** The work of a stage, if it is one of those that {@link #addTo} added. */
    Optional<StageWork> work(Stage stage, boolean checkpoint, int partitions) {
        return stage.id().equals(id)
                ? Optional.of(states.work(stage, checkpoint, forced, command))
                : sides.stream()
                        .filter(side -> side.id().equals(stage.id()))
                        .findFirst()
                        .map(side -> StageWork.fresh(stage, side.splits(), false, partitions));
    }

    /** What the stage's partitions have to say. */
    List<Serializable> reports(StageExecutor.Outcome outcome) {
        return outcome.reportsOf(id).stream()
                .flatMap(report -> Stream.ofNullable(report.report()))
                .toList();
    }
}
