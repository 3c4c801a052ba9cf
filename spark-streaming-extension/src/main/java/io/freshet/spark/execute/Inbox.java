package io.freshet.spark.execute;

import io.freshet.engine.data.Delta;
import io.freshet.engine.data.DeltaStream;
import io.freshet.engine.memory.DeltaBuffer;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.stage.Channel;
import io.freshet.engine.stage.Stage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The rows that have reached one task, kept so that each input is read in the same order however they arrived. */
final class Inbox implements AutoCloseable {
    private final Scratch scratch;
    private final Map<Address, SortedMap<Long, DeltaBuffer>> buffers = new HashMap<>();

    private record Address(String stageId, int input) {}

    Inbox(Scratch scratch) {
        this.scratch = scratch;
    }

    /** Takes a delta. Those of one origin come in order. */
    void add(Channel channel, long origin, Delta delta) {
        buffers.computeIfAbsent(new Address(channel.stageId(), channel.input()), unused -> new TreeMap<>())
                .computeIfAbsent(origin, unused -> new DeltaBuffer(channel.types(), scratch))
                .add(delta);
    }

    boolean hasRows(Stage stage) {
        return IntStream.range(0, stage.inputs())
                .anyMatch(input -> buffers.containsKey(new Address(stage.id(), input)));
    }

    List<DeltaStream> inputs(Stage stage) {
        return IntStream.range(0, stage.inputs())
                .mapToObj(input -> buffers.getOrDefault(new Address(stage.id(), input), new TreeMap<>()))
                .map(parts -> DeltaStream.concat(List.copyOf(parts.values()), DeltaBuffer::drain))
                .toList();
    }

    @Override
    public void close() {
        buffers.values().forEach(parts -> parts.values().forEach(DeltaBuffer::close));
        buffers.clear();
    }
}
