package io.freshet.spark.execute;

import io.freshet.engine.stage.TaskReport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** How work and state divide among the executors, by the reports of their tasks. Any thread may use it. */
public final class Shares {
    private final Map<String, Long> rows = new TreeMap<>();
    private final Map<Slot, Held> state = new HashMap<>();

    /**
     * One executor's share.
     *
     * @param rows how many rows its stages have given, those of sources included
     */
    public record Share(String executorId, long partitions, long rows, long stateBytes) {}

    private record Slot(String stageId, int partition) {}

    private record Held(String executorId, int partition, long bytes) {}

    synchronized void add(Packet.Report packet) {
        TaskReport report = packet.report();
        rows.merge(packet.executorId(), report.rows(), Long::sum);
        state.put(
                new Slot(packet.stageId(), report.partition()),
                new Held(packet.executorId(), report.partition(), report.stateBytes()));
    }

    synchronized void retain(Set<String> stageIds) {
        state.keySet().removeIf(slot -> !stageIds.contains(slot.stageId()));
    }

    public synchronized List<Share> list() {
        return rows.entrySet().stream()
                .map(entry -> {
                    List<Held> held = state.values().stream()
                            .filter(part -> part.executorId().equals(entry.getKey()))
                            .toList();
                    return new Share(
                            entry.getKey(),
                            held.stream().map(Held::partition).distinct().count(),
                            entry.getValue(),
                            held.stream().mapToLong(Held::bytes).sum());
                })
                .toList();
    }
}
