package io.freshet.spark.execute;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import io.freshet.engine.FreshetException;
import io.freshet.engine.row.DeltaCodec;
import io.freshet.engine.stage.Channel;
import io.freshet.engine.stage.StageWork;
import io.freshet.engine.stage.TaskOutput;
import io.freshet.engine.stage.TaskReport;
import io.freshet.engine.type.Type;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * One partition of a level. It passes on what is meant for later levels and keeps the rest, and then runs its stages one
 * after another. It gives packets by the partition that they go to.
 */
final class LevelTask extends AbstractIterator<Tuple2<Integer, Packet>> {
    private final Level level;
    private final int partition;
    private final Iterator<Tuple2<Integer, Packet>> arriving;
    private final TaskContext context;
    private final String executorId = SparkEnv.get().executorId();
    private final Worker worker;
    private final Inbox inbox;
    private final Iterator<StageWork> waiting;
    private final Map<String, Map<Integer, Channel>> channels = new HashMap<>();
    private final Map<List<Type>, DeltaCodec> codecs = new HashMap<>();
    private String stageId = "";
    private @Nullable TaskOutput running;

    LevelTask(Level level, int partition, Iterator<Tuple2<Integer, Packet>> arriving, TaskContext context) {
        this.level = level;
        this.partition = partition;
        this.arriving = arriving;
        this.context = context;
        try {
            worker = Worker.of(level.setup());
        } catch (FreshetException e) {
            throw new StageFailure(level.stages().get(0).stage().id(), e);
        }
        worker.retain(
                level.setup().lane(),
                level.retained(),
                other -> other == partition || level.owners().get(other).equals(executorId));
        level.calls().install();
        inbox = new Inbox(worker.scratch());
        waiting = level.stages().iterator();
        for (Channel channel : level.channels()) {
            channels.computeIfAbsent(channel.stageId(), unused -> new HashMap<>())
                    .put(channel.input(), channel);
        }
        context.addTaskCompletionListener((TaskCompletionListener) unused -> close());
    }

    @Override
    protected @Nullable Tuple2<Integer, Packet> computeNext() {
        // A failed fetch must reach Spark as it is, so that it runs the lost level again.
        while (arriving.hasNext()) {
            Tuple2<Integer, Packet> packet = arriving.next();
            if (!(packet._2() instanceof Packet.Rows rows && channels.containsKey(rows.stageId()))) {
                return packet;
            }
            Channel channel = requireNonNull(channels.get(rows.stageId()).get(rows.input()));
            inbox.add(channel, rows.origin(), codecOf(channel).decode(rows.delta()));
        }
        while (running != null || waiting.hasNext()) {
            context.killTaskIfInterrupted();
            try {
                Tuple2<Integer, Packet> packet = advance();
                if (packet != null) {
                    return packet;
                }
            } catch (RuntimeException | StackOverflowError e) {
                context.killTaskIfInterrupted();
                throw new StageFailure(stageId, e);
            }
        }
        return endOfData();
    }

    private @Nullable Tuple2<Integer, Packet> advance() {
        if (running == null) {
            StageWork work = waiting.next();
            stageId = work.stage().id();
            if (work.runsWithoutInput(partition) || inbox.hasRows(work.stage())) {
                running = worker.runners(level.setup().lane(), partition)
                        .run(level.facts(), work, partition, inbox.inputs(work.stage()));
            }
            return null;
        }
        TaskOutput.Parcel parcel = running.next();
        if (parcel == null) {
            TaskReport report = running.finish();
            running.close();
            running = null;
            return new Tuple2<>(partition, new Packet.Report(stageId, executorId, report));
        }
        Channel channel = parcel.channel();
        long origin = ((long) requireNonNull(level.ranks().get(stageId)) << Integer.SIZE) + partition;
        if (channels.containsKey(channel.stageId())) {
            inbox.add(channel, origin, parcel.delta());
        } else if (level.ranks().containsKey(channel.stageId())) {
            byte[] delta = codecOf(channel).encode(parcel.delta());
            return new Tuple2<>(parcel.partition(), new Packet.Rows(channel.stageId(), channel.input(), origin, delta));
        }
        return null;
    }

    private DeltaCodec codecOf(Channel channel) {
        return codecs.computeIfAbsent(channel.types(), DeltaCodec::new);
    }

    private void close() {
        try (inbox) {
            if (running != null) {
                running.close();
            }
        }
    }
}
