package io.freshet.runtime;

import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.row.DeltaCodec;
import io.freshet.engine.stage.Channel;
import io.freshet.engine.stage.Stage;
import io.freshet.engine.stage.StageRunners;
import io.freshet.engine.stage.StageWork;
import io.freshet.engine.stage.StepFacts;
import io.freshet.engine.stage.TaskOutput;
import io.freshet.engine.stage.TaskReport;
import io.freshet.runtime.execute.StageExecutor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.util.SerializationUtil;

/**
 * Runs stages as a cluster would: whatever enters or leaves a task is serialized, a task lands on either of two workers, and
 * tasks are abandoned half way or run twice, of which runs any one counts.
 */
final class ClusterLikeExecutor implements StageExecutor {
    private final int partitions;
    private final Random random;
    private final List<StageRunners> workers;

    private record Packet(Channel channel, int partition, byte[] rows) implements Serializable {}

    private record Attempt(List<Packet> packets, TaskReport report) implements Serializable {}

    ClusterLikeExecutor(int partitions, Scratch scratch, Random random) {
        this.partitions = partitions;
        this.random = random;
        workers = List.of(new StageRunners(scratch), new StageRunners(scratch));
    }

    @Override
    public int partitions() {
        return partitions;
    }

    @Override
    public boolean checkpointsEveryStep() {
        return true;
    }

    @Override
    public Outcome run(StepFacts facts, List<StageWork> stages) {
        List<Packet> shuffle = new ArrayList<>();
        Set<String> spoilt = new HashSet<>();
        Outcome outcome = new Outcome(new HashMap<>(), new HashMap<>());
        for (StageWork work : stages) {
            Stage stage = work.stage();
            boolean spoils = spoilt.contains(stage.id());
            try {
                List<Attempt> winners = spoils ? List.of() : runStage(facts, work, shuffle);
                winners.forEach(winner -> shuffle.addAll(winner.packets()));
                outcome.reports()
                        .put(stage.id(), winners.stream().map(Attempt::report).toList());
            } catch (RuntimeException e) {
                outcome.failures().put(stage.id(), e);
                spoils = !stage.source();
            }
            if (spoils) {
                stage.routes().forEach(route -> spoilt.add(route.channel().stageId()));
            }
        }
        return outcome;
    }

    private List<Attempt> runStage(StepFacts facts, StageWork work, List<Packet> shuffle) {
        List<Attempt> winners = new ArrayList<>();
        for (int index = 0; index < partitions; index++) {
            int partition = index;
            List<Packet> input = shuffle.stream()
                    .filter(packet -> packet.partition() == partition
                            && packet.channel().stageId().equals(work.stage().id()))
                    .toList();
            if (input.isEmpty() && !work.runsWithoutInput(partition)) {
                continue;
            }
            if (random.nextInt(6) == 0) {
                try (TaskOutput lost = start(facts, work, partition, input)) {
                    lost.next();
                }
            }
            Attempt winner = attempt(facts, work, partition, input);
            if (random.nextInt(6) == 0) {
                Attempt rival = attempt(facts, work, partition, input);
                winner = random.nextBoolean() ? winner : rival;
            }
            winners.add(winner);
        }
        return winners;
    }

    private TaskOutput start(StepFacts facts, StageWork work, int partition, List<Packet> input) {
        List<DeltaStream> inputs = IntStream.range(0, work.stage().inputs())
                .mapToObj(index -> DeltaStream.of(input.stream()
                        .filter(packet -> packet.channel().input() == index)
                        .map(packet -> new DeltaCodec(packet.channel().types()).decode(packet.rows()))
                        .toList()))
                .toList();
        StageRunners worker = workers.get(random.nextInt(4) == 0 ? random.nextInt(2) : partition % 2);
        return worker.run(copy(facts), copy(work), partition, inputs);
    }

    private Attempt attempt(StepFacts facts, StageWork work, int partition, List<Packet> input) {
        try (TaskOutput output = start(facts, work, partition, input)) {
            List<Packet> packets = new ArrayList<>();
            for (TaskOutput.Parcel parcel = output.next(); parcel != null; parcel = output.next()) {
                packets.add(new Packet(
                        parcel.channel(),
                        parcel.partition(),
                        new DeltaCodec(parcel.channel().types()).encode(parcel.delta())));
            }
            return copy(new Attempt(packets, output.finish()));
        }
    }

    @SuppressWarnings("unchecked")
    private static <T> T copy(T value) {
        // The stream finds classes with its caller's loader, which for a planted bug is not that of the libraries.
        try (ObjectInputStream copy =
                new ObjectInputStream(new ByteArrayInputStream(SerializationUtil.serializeToBytes(value)))) {
            return (T) copy.readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void retain(Set<String> stageIds) {
        workers.forEach(worker -> worker.retain(stageIds));
    }

    @Override
    public void close() {
        workers.forEach(StageRunners::close);
    }
}
