package io.freshet.connectors.cdc;

import io.freshet.engine.capture.ChangeBlock;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A row's values as UTF-8 in PostgreSQL's text forms, such as {@code t}, {@code \x00ff} and {@code {1,2}}. An instant with
 * no offset is in UTC. The row refers to its producer's arrays, and is filled anew for each change.
 */
public final class TextRow {
    private static final byte[] NONE = new byte[0];

    private final byte[][] arrays;
    private final int[] starts;
    private final int[] lengths;

    /** A row of NULLs. */
    public TextRow(int width) {
        arrays = new byte[width][];
        starts = new int[width];
        lengths = new int[width];
        Arrays.fill(arrays, NONE);
        Arrays.fill(lengths, ChangeBlock.NULL);
    }

    public int width() {
        return lengths.length;
    }

    public void set(int column, byte[] bytes, int start, int length) {
        arrays[column] = bytes;
        starts[column] = start;
        lengths[column] = length;
    }

    public void set(int column, @Nullable String text) {
        if (text == null) {
            setNull(column);
        } else {
            byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
            set(column, bytes, 0, bytes.length);
        }
    }

    public void setNull(int column) {
        set(column, NONE, 0, ChangeBlock.NULL);
    }

    /** Says that the column keeps the value that it had. */
    public void setUnchanged(int column) {
        set(column, NONE, 0, ChangeBlock.UNCHANGED);
    }

    public void setFrom(int column, TextRow other) {
        set(column, other.arrays[column], other.starts[column], other.lengths[column]);
    }

    public boolean isUnchanged(int column) {
        return lengths[column] == ChangeBlock.UNCHANGED;
    }

    public @Nullable String text(int column) {
        return lengths[column] < 0
                ? null
                : new String(arrays[column], starts[column], lengths[column], StandardCharsets.UTF_8);
    }

    void writeTo(ChangeBlock.Builder block, int column) {
        block.value(arrays[column], starts[column], lengths[column]);
    }
}
