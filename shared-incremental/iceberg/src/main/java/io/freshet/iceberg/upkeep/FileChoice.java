package io.freshet.iceberg.upkeep;

import com.google.common.collect.Iterables;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Chooses the files that are worth rewriting.
 *
 * <p>Small files merge only with at least their own size in others, so a row is rewritten a logarithmic number of times,
 * and a logarithmic number of small files remain. A larger file is rewritten once an eighth of it is dead, which
 * costs at most seven rows for each one deleted.
 */
final class FileChoice {
    static final int MIN_FILES = 8;

    /** What it costs to open a file, in bytes read. No file counts as smaller. */
    private static final long FILE_COST_BYTES = 128 << 10;

    private static final int TARGETS_PER_COMMIT = 2;

    private FileChoice() {}

    /** A data file's size, and the share of it that is deleted rows. */
    record Candidate(String location, long bytes, long deadBytes) {
        long cost() {
            return Math.max(FILE_COST_BYTES, bytes - deadBytes);
        }

        boolean isSmall(long targetBytes) {
            return 2 * (bytes - deadBytes) < targetBytes;
        }

        boolean isWasteful() {
            return deadBytes >= FILE_COST_BYTES && 8 * deadBytes >= bytes;
        }
    }

    static boolean fillsCommit(long bytes, long targetBytes) {
        return bytes / TARGETS_PER_COMMIT >= targetBytes;
    }

    /** What VACUUM rewrites among the files of one partition. */
    static Set<String> chooseAll(List<Candidate> files, long targetBytes, Effort effort) {
        List<Candidate> small =
                files.stream().filter(file -> file.isSmall(targetBytes)).toList();
        Set<String> chosen = files.stream()
                .filter(file -> file.isWasteful()
                        || (file.deadBytes() > 0 && (effort == Effort.FULL || file.isSmall(targetBytes))))
                .map(Candidate::location)
                .collect(Collectors.toCollection(HashSet::new));
        if (small.size() > 1 || !chosen.isEmpty()) {
            small.forEach(file -> chosen.add(file.location()));
        }
        return chosen;
    }

    /** The locations to rewrite now, among the files of one partition. What does not fit in one commit is left for the next. */
    static Set<String> choose(List<Candidate> files, long targetBytes) {
        List<Candidate> wasteful = files.stream().filter(Candidate::isWasteful).toList();
        List<Candidate> small = files.stream()
                .filter(file -> file.isSmall(targetBytes))
                .sorted(Comparator.comparingLong(Candidate::cost))
                .toList();
        int merged = 0;
        long smaller = 0;
        for (int i = 0; i < small.size(); i++) {
            if (i + 1 >= MIN_FILES && small.get(i).cost() <= smaller) {
                merged = i + 1;
            }
            smaller += small.get(i).cost();
        }
        Set<String> chosen = new HashSet<>();
        long bytes = 0;
        for (Candidate file : Iterables.concat(small.subList(0, merged), wasteful)) {
            if (!fillsCommit(bytes, targetBytes) && chosen.add(file.location())) {
                bytes += file.bytes() - file.deadBytes();
            }
        }
        return chosen;
    }
}
