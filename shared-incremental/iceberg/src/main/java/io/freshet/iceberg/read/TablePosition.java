package io.freshet.iceberg.read;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Json;
import org.jspecify.annotations.Nullable;

/**
 * What a reader of a table has seen. Two images of the same snapshot and tail have the same text.
 *
 * @param prefix absent for the whole image; else its first so many rows, deleted ones counted, in commit order
 */
record TablePosition(
        int version, TableImage image, @Nullable Long prefix) {
    private static final int VERSION = 1;

    static TablePosition of(TableImage image) {
        TableImage.Anchor anchor = image.anchor();
        boolean needsMetadata = image.snapshotId() != null && (anchor == null || anchor.manifestList() == null);
        return new TablePosition(
                VERSION,
                needsMetadata ? image : new TableImage("", image.snapshotId(), anchor, image.staged(), image.deleted()),
                null);
    }

    static TablePosition parse(String text) {
        TablePosition position = Json.read(text, TablePosition.class);
        if (position.version != VERSION) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED, "a table position has format " + position.version + "; upgrade Freshet");
        }
        return position;
    }

    TablePosition withPrefix(@Nullable Long rows) {
        return new TablePosition(version, image, rows);
    }

    String text() {
        return Json.write(this);
    }
}
