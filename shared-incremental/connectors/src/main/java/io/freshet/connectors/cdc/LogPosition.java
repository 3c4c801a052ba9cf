package io.freshet.connectors.cdc;

import io.freshet.engine.Json;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A place in the spool. Its segments are numbered from 0, and each holds whole transactions. A process names those that it
 * writes after its run, so that what a dead one left beyond the last record is never read.
 *
 * @param log where the database's log resumes; empty in the position of a table that is behind, which needs only the spool
 * @param segments how many segments lie before it
 * @param changes how many changes do
 * @param runs by its first segment, each run that may still have one
 * @param copies by capture id
 */
record LogPosition(String log, long segments, long changes, NavigableMap<Long, String> runs, Map<String, Copy> copies) {
    /** How far a capture has come. */
    enum Phase {
        COPYING,
        /** All rows are copied, but some may be newer than the log's position. */
        SETTLING,
        FOLLOWING,
        BROKEN
    }

    /**
     * One capture.
     *
     * @param segments where in the spool it begins, with {@code changes}
     * @param lastKey that of the last row that was copied
     * @param shown all columns that the log has shown its table to have
     */
    record Copy(long segments, long changes, Phase phase, List<String> lastKey, long rows, List<String> shown) {
        Copy in(Phase newPhase) {
            return new Copy(segments, changes, newPhase, lastKey, rows, shown);
        }

        Copy after(Log.Chunk chunk) {
            return new Copy(segments, changes, phase, chunk.lastKey(), rows + chunk.rows(), shown);
        }

        Copy showing(List<String> columns) {
            return new Copy(
                    segments,
                    changes,
                    phase,
                    lastKey,
                    rows,
                    Stream.concat(shown.stream(), columns.stream()).distinct().toList());
        }
    }

    static LogPosition at(String log, long segments, long changes) {
        return new LogPosition(log, segments, changes, new TreeMap<>(), Map.of());
    }

    static LogPosition parse(String text) {
        return Json.read(text, LogPosition.class);
    }

    /** An earlier position, which may be the start of a capture. It is empty if that capture has not begun here. */
    Optional<LogPosition> resolve(String earlier) {
        return earlier.startsWith("{")
                ? Optional.of(parse(earlier))
                : Optional.ofNullable(copies.get(earlier)).map(copy -> at("", copy.segments(), copy.changes()));
    }

    /** The file name of an earlier segment. */
    String nameOf(long segment) {
        Map.Entry<Long, String> run = runs.floorEntry(segment);
        return segment + "-" + (run == null ? "forgotten" : run.getValue());
    }

    String text() {
        return Json.write(this);
    }
}
