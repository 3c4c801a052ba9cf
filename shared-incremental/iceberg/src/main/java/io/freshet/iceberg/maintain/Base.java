package io.freshet.iceberg.maintain;

import io.freshet.iceberg.read.TableImage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The committed snapshot that a tail builds on, described well enough to compare with a later snapshot once its own
 * manifests have expired.
 *
 * @param writer marks this pipeline's commits; a rebuilt pipeline has a new one
 * @param epoch of the pipeline's last commit, or {@link #NEVER}
 * @param foreign whether the table may hold rows that Freshet did not write
 * @param rows the number of live rows
 * @param files the number of live rows in each data file that has any; absent if there is no position index
 */
record Base(
        String writer,
        long epoch,
        TableImage image,
        boolean foreign,
        long rows,
        @Nullable Map<String, Long> files) {
    static final long NEVER = -1;

    boolean indexed() {
        return files != null;
    }

    /** The files and counts after a commit of the tail up to this epoch. The image is still the old one. */
    Base after(List<Changes> tail, long committedEpoch) {
        Changes committed = Changes.merge(
                committedEpoch,
                tail.stream().filter(part -> part.epoch() <= committedEpoch).toList());
        long newRows = rows + committed.addedRows() - committed.deletedRows();
        if (files == null) {
            return new Base(writer, committedEpoch, image, foreign, newRows, null);
        }
        Map<String, Long> newFiles = new HashMap<>(files);
        committed.staged().forEach(file -> newFiles.put(file.location(), file.rows()));
        committed.deleted().forEach((file, positions) -> newFiles.merge(file, -positions.count(), Long::sum));
        newFiles.values().removeIf(live -> live == 0);
        return new Base(writer, committedEpoch, image, foreign, newRows, Map.copyOf(newFiles));
    }

    Base withImage(TableImage newImage) {
        return new Base(writer, epoch, newImage, foreign, rows, files);
    }

    Base withFiles(@Nullable Map<String, Long> newFiles) {
        return new Base(writer, epoch, image, foreign, rows, newFiles);
    }
}
