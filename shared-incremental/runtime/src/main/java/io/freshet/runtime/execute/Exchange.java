package io.freshet.runtime.execute;

import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.stage.Channel;
import io.freshet.engine.stage.TaskOutput;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The rows that one task has made for other stages, by channel and partition. Each is taken once. */
final class Exchange implements AutoCloseable {
    private final Scratch scratch;
    private final Map<Address, DeltaBuffer> buffers = new ConcurrentHashMap<>();

    Exchange(Scratch scratch) {
        this.scratch = scratch;
    }

    void add(TaskOutput.Parcel parcel) {
        Channel channel = parcel.channel();
        buffers.computeIfAbsent(
                        new Address(channel.stageId(), channel.input(), parcel.partition()),
                        unused -> new DeltaBuffer(channel.types(), scratch))
                .add(parcel.delta());
    }

    Stream<DeltaBuffer> find(String stageId, int input, int partition) {
        return Stream.ofNullable(buffers.get(new Address(stageId, input, partition)));
    }

    @Override
    public void close() {
        buffers.values().forEach(DeltaBuffer::close);
        buffers.clear();
    }

    private record Address(String stageId, int input, int partition) {}
}
