package io.freshet.iceberg.maintain;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/** Decides when a table's upkeep is due, and which of its abandoned files may go. */
final class UpkeepSchedule {
    private static final int COMMITS = 10;
    private static final long INTERVAL_MILLIS = Duration.ofMinutes(1).toMillis();

    /** How long a reader may go on using an image that names an abandoned file. */
    private static final long GRACE_MILLIS = Duration.ofMinutes(10).toMillis();

    private final Set<String> garbage = new LinkedHashSet<>();
    private final Map<String, Long> listedSinceMillis = new HashMap<>();
    private List<String> recordedGarbage = List.of();
    private OptionalLong lastMillis = OptionalLong.empty();
    private int commits;

    void committed() {
        commits++;
    }

    /** Whether upkeep is due. If so it counts as done, so that one that keeps failing leaves room for commits. */
    boolean claim(long nowMillis) {
        if (lastMillis.isEmpty()) {
            lastMillis = OptionalLong.of(nowMillis);
        }
        if (commits < COMMITS && nowMillis - lastMillis.getAsLong() < INTERVAL_MILLIS) {
            return false;
        }
        commits = 0;
        lastMillis = OptionalLong.of(nowMillis);
        return true;
    }

    void abandon(Collection<String> files) {
        garbage.addAll(files);
    }

    List<String> garbage() {
        return List.copyOf(garbage);
    }

    void recorded(List<String> listedGarbage) {
        recordedGarbage = listedGarbage;
    }

    /** The files that a durable record has listed as garbage for the whole grace period. */
    List<String> deletable(long nowMillis) {
        List<String> listed = recordedGarbage.stream().filter(garbage::contains).toList();
        listed.forEach(file -> listedSinceMillis.putIfAbsent(file, nowMillis));
        return listed.stream()
                .filter(file -> nowMillis - listedSinceMillis.getOrDefault(file, nowMillis) >= GRACE_MILLIS)
                .toList();
    }

    void deleted(List<String> files) {
        files.forEach(garbage::remove);
        files.forEach(listedSinceMillis::remove);
    }
}
