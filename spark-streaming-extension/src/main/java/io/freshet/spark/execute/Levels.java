package io.freshet.spark.execute;

import com.google.common.collect.Lists;
import io.freshet.engine.stage.Route;
import io.freshet.engine.stage.Stage;
import io.freshet.engine.stage.StageWork;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Sorts the stages that may run in a step into levels, each of which is one Spark stage. Rows cross a shuffle between
 * levels, and stay in their task within one. Every stage runs as late as it can, so that few rows skip a level.
 */
final class Levels {
    private Levels() {}

    /**
     * The levels, first to last; none if nothing has work.
     *
     * @param failed stages to leave out; what they feed is left out too, unless they only read a source
     */
    static List<List<StageWork>> of(List<StageWork> stages, Set<String> failed) {
        List<StageWork> running = running(stages, failed);
        Map<String, Integer> heights = new HashMap<>();
        for (StageWork work : Lists.reverse(running)) {
            int height = 0;
            for (Route route : work.stage().routes()) {
                Integer below = heights.get(route.channel().stageId());
                boolean stays = route.channel().key() == null || work.partitions() == 1;
                height = below == null ? height : Math.max(height, below + (stays ? 0 : 1));
            }
            heights.put(work.stage().id(), height);
        }
        Map<Integer, List<StageWork>> levels = new TreeMap<>(Comparator.reverseOrder());
        for (StageWork work : running) {
            levels.computeIfAbsent(heights.get(work.stage().id()), unused -> new ArrayList<>())
                    .add(work);
        }
        return List.copyOf(levels.values());
    }

    private static List<StageWork> running(List<StageWork> stages, Set<String> failed) {
        List<StageWork> running = new ArrayList<>();
        Set<String> fed = new HashSet<>();
        Set<String> spoilt = new HashSet<>();
        for (StageWork work : stages) {
            Stage stage = work.stage();
            List<String> consumers =
                    Lists.transform(stage.routes(), route -> route.channel().stageId());
            if (spoilt.contains(stage.id()) || (failed.contains(stage.id()) && !stage.source())) {
                spoilt.addAll(consumers);
            } else if (!failed.contains(stage.id())
                    && (fed.contains(stage.id())
                            || IntStream.range(0, work.partitions()).anyMatch(work::runsWithoutInput))) {
                running.add(work);
                fed.addAll(consumers);
            }
        }
        return running;
    }
}
