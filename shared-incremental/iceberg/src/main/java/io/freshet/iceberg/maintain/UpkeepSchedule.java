package io.freshet.iceberg.maintain;

import com.google.common.collect.Comparators;
import io.freshet.iceberg.read.StagedFile;
import io.freshet.iceberg.upkeep.Effort;
import io.freshet.iceberg.upkeep.Orphans;
import io.freshet.iceberg.upkeep.TableUpkeep;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Decides when a table's upkeep is due, and which of its abandoned files may go. */
final class UpkeepSchedule {
    private static final long INTERVAL_MILLIS = Duration.ofMinutes(1).toMillis();

    /** How long a reader may go on using an image that names an abandoned file. */
    private static final long GRACE_MILLIS = Duration.ofMinutes(10).toMillis();

    private final int commitsBetween;

    /** Whether all files of a commit wait for the same merge, so that each counts as a commit. */
    private final boolean countsFiles;

    private final Set<String> garbage = new LinkedHashSet<>();
    private final Map<String, Long> listedSinceMillis = new HashMap<>();
    private List<String> recordedGarbage = List.of();
    private OptionalLong lastMillis = OptionalLong.empty();
    private int commits;

    private long nextOrphansMillis;
    private @Nullable Effort wanted;
    private boolean vacuuming;

    /**
     * One upkeep.
     *
     * @param garbage the abandoned files to delete
     * @param staged what the search for orphans must spare; null if there is to be none
     * @param ran set unless an outside compaction had to be followed first
     */
    record Round(Effort effort, List<String> garbage, Orphans.@Nullable Staged staged, AtomicBoolean ran) {}

    UpkeepSchedule(Table table) {
        commitsBetween = TableUpkeep.commitsBetweenRuns(table);
        countsFiles = table.spec().isUnpartitioned() && table.sortOrder().isUnsorted();
    }

    /** Notes a commit. One that brings much of the table in many files, as a backfill's does, makes upkeep due at once. */
    void committed(Changes changes, long rowsBefore) {
        boolean bulk = TableUpkeep.areMany(changes.staged().size()) && changes.addedRows() >= rowsBefore;
        commits += bulk
                ? commitsBetween
                : Math.max(1, countsFiles ? changes.staged().size() : 1);
    }

    void vacuum(Effort effort) {
        wanted = wanted == null ? effort : Comparators.max(wanted, effort);
    }

    boolean vacuuming() {
        return wanted != null || vacuuming;
    }

    /** Starts the upkeep that has been claimed. */
    Round begin(Duties duties, List<StagedFile> tail, long recordedEpoch) {
        Effort effort = wanted == null ? Effort.ROUTINE : wanted;
        vacuuming = wanted != null;
        wanted = null;
        Orphans.Staged staged = null;
        if (duties.mayDeleteFiles() && (vacuuming || duties.nowMillis() >= nextOrphansMillis)) {
            nextOrphansMillis = duties.nowMillis() + Orphans.INTERVAL_MILLIS;
            staged = new Orphans.Staged(
                    Stream.concat(garbage.stream(), tail.stream().map(StagedFile::location))
                            .collect(Collectors.toSet()),
                    recordedEpoch);
        }
        return new Round(
                effort,
                duties.mayDeleteFiles() ? deletable(duties.nowMillis()) : List.of(),
                staged,
                new AtomicBoolean());
    }

    /** Notes that a task threw. A VACUUM is not tried again. */
    void failed() {
        vacuuming = false;
    }

    /** Whether upkeep is due. If so it counts as done, so that one that keeps failing leaves room for commits. */
    boolean claim(long nowMillis) {
        if (lastMillis.isEmpty()) {
            lastMillis = OptionalLong.of(nowMillis);
            nextOrphansMillis = nowMillis + GRACE_MILLIS;
        }
        if (wanted == null && commits < commitsBetween && nowMillis - lastMillis.getAsLong() < INTERVAL_MILLIS) {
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
    private List<String> deletable(long nowMillis) {
        List<String> listed = recordedGarbage.stream().filter(garbage::contains).toList();
        listed.forEach(file -> listedSinceMillis.putIfAbsent(file, nowMillis));
        return listed.stream()
                .filter(file -> nowMillis - listedSinceMillis.getOrDefault(file, nowMillis) >= GRACE_MILLIS)
                .toList();
    }

    void finished(Round round) {
        round.garbage().forEach(garbage::remove);
        round.garbage().forEach(listedSinceMillis::remove);
        if (vacuuming && !round.ran().get()) {
            vacuum(round.effort());
        }
        vacuuming = false;
    }
}
