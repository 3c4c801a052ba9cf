package io.freshet.iceberg.upkeep;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import io.freshet.iceberg.read.Bounds;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the files of a sorted table's partition that are worth sorting together, so that a selective scan opens few.
 *
 * <p>A run is the files of one compaction, which do not overlap, or any other single file. Runs that overlap merge as
 * small files do, only with at least their own size in others, so a row is rewritten a logarithmic number of times.
 */
final class SortedRuns {
    static final int MIN_RUNS = 4;

    /** A routine merge holds up the table's commits, so it takes no more than this many full files. */
    private static final int MAX_TARGETS = 8;

    private static final Pattern MERGED = Pattern.compile("-run-([0-9a-f-]{36})-\\d+\\.parquet$");

    private SortedRuns() {}

    /**
     * A data file.
     *
     * @param bounds of the first sort column; null if unknown
     * @param inOrder whether its rows are in the table's current order
     */
    record Member(String location, long bytes, @Nullable Bounds bounds, boolean inOrder) {
        String run() {
            Matcher merged = MERGED.matcher(location);
            return inOrder && merged.find() ? merged.group(1) : location;
        }
    }

    private record Run(
            List<Member> files, long bytes, @Nullable Bounds bounds) {
        static Run of(List<Member> files) {
            return new Run(
                    files,
                    files.stream().mapToLong(Member::bytes).sum(),
                    files.stream().anyMatch(file -> file.bounds() == null)
                            ? null
                            : files.stream()
                                    .map(Member::bounds)
                                    .reduce(Bounds::union)
                                    .orElseThrow());
        }
    }

    /** Names the files of one run by their number. */
    static IntFunction<String> newRun() {
        UUID run = UUID.randomUUID();
        return number -> "run-" + run + "-" + number + ".parquet";
    }

    static Set<String> choose(List<Member> files, long targetBytes, Effort effort) {
        List<Run> runs = files.stream().collect(Collectors.groupingBy(Member::run)).values().stream()
                .map(Run::of)
                .toList();
        List<Run> chosen = new ArrayList<>();
        for (List<Run> cluster : clusters(runs)) {
            if (effort == Effort.FULL) {
                boolean inOrder =
                        cluster.size() == 1 && cluster.get(0).files().get(0).inOrder();
                chosen.addAll(inOrder ? List.of() : cluster);
            } else if (chosen.isEmpty()) {
                chosen.addAll(tier(cluster, LongMath.saturatedMultiply(targetBytes, MAX_TARGETS)));
            }
        }
        return chosen.stream()
                .flatMap(run -> run.files().stream())
                .map(Member::location)
                .collect(Collectors.toSet());
    }

    private static List<Run> tier(List<Run> cluster, long mostBytes) {
        List<Run> bySize =
                cluster.stream().sorted(Comparator.comparingLong(Run::bytes)).toList();
        int merged = 0;
        long smaller = 0;
        for (int i = 0; i < bySize.size() && smaller + bySize.get(i).bytes() <= mostBytes; i++) {
            if (i + 1 >= MIN_RUNS && bySize.get(i).bytes() <= smaller) {
                merged = i + 1;
            }
            smaller += bySize.get(i).bytes();
        }
        return bySize.subList(0, merged);
    }

    /** Groups the runs that overlap, directly or through others. Two that only touch do not. */
    private static List<List<Run>> clusters(List<Run> runs) {
        if (runs.isEmpty() || runs.stream().anyMatch(run -> run.bounds() == null)) {
            return runs.isEmpty() ? List.of() : List.of(runs);
        }
        Comparator<Object> order = requireNonNull(runs.get(0).bounds()).order();
        List<Run> ascending = new ArrayList<>(runs);
        ascending.sort(Comparator.comparing(run -> requireNonNull(run.bounds()).lower(), order));
        List<List<Run>> clusters = new ArrayList<>();
        Bounds reach = null;
        for (Run run : ascending) {
            Bounds bounds = requireNonNull(run.bounds());
            if (reach == null || order.compare(bounds.lower(), reach.upper()) >= 0) {
                clusters.add(new ArrayList<>());
                reach = bounds;
            }
            reach = reach.union(bounds);
            clusters.get(clusters.size() - 1).add(run);
        }
        return clusters;
    }
}
