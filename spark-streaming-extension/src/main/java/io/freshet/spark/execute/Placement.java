package io.freshet.spark.execute;

import io.freshet.spark.bridge.Scala;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.SparkContext;
import org.apache.spark.storage.BlockManagerId;
import scala.Tuple2;

/** Which executor holds each partition. The shares are even, and as few partitions move as that allows. */
record Placement(List<String> owners, Map<String, String> hosts) {
    private static final String NOBODY = "";

    static Placement unplaced(int partitions) {
        return new Placement(Collections.nCopies(partitions, NOBODY), Map.of());
    }

    /** By id, the hosts of the executors that are alive. In local mode the driver is the only one. */
    static Map<String, String> executors(SparkContext spark) {
        Map<String, String> hosts = new HashMap<>();
        for (Tuple2<?, ?> entry : Scala.list(spark.env().blockManager().master().getMemoryStatus(), Tuple2.class)) {
            BlockManagerId id = (BlockManagerId) entry._1();
            if (spark.isLocal() || !id.isDriver()) {
                hosts.put(id.executorId(), id.host());
            }
        }
        return hosts;
    }

    Placement spreadOver(Map<String, String> alive) {
        if (alive.isEmpty()) {
            return unplaced(owners.size());
        }
        Map<String, Deque<Integer>> shares = new TreeMap<>();
        alive.keySet().forEach(id -> shares.put(id, new ArrayDeque<>()));
        Deque<Integer> homeless = new ArrayDeque<>();
        for (int partition = 0; partition < owners.size(); partition++) {
            shares.getOrDefault(owners.get(partition), homeless).add(partition);
        }
        Comparator<Deque<Integer>> bySize = Comparator.comparingInt(Deque::size);
        while (true) {
            Deque<Integer> least = Collections.min(shares.values(), bySize);
            Deque<Integer> most = Collections.max(shares.values(), bySize);
            if (homeless.isEmpty() && most.size() - least.size() <= 1) {
                break;
            }
            least.add(homeless.isEmpty() ? most.removeLast() : homeless.remove());
        }
        String[] spread = new String[owners.size()];
        shares.forEach((id, share) -> share.forEach(partition -> spread[partition] = id));
        return new Placement(List.of(spread), alive);
    }

    /** The partition's executor, as Spark's scheduler spells a wish for it. */
    Optional<String> locationOf(int partition) {
        String owner = owners.get(partition);
        return Optional.ofNullable(hosts.get(owner)).map(host -> "executor_" + host + "_" + owner);
    }
}
