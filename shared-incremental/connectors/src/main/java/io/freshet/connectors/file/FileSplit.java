package io.freshet.connectors.file;

import io.freshet.connectors.file.FilePosition.Mark;
import io.freshet.engine.source.Split;

/**
 * Whole lines of one file. All files share a lane, so that of two rows with one key the later in the files is the later
 * in the table.
 *
 * @param lines about how many lines there are
 */
record FileSplit(String path, long from, Mark to, long lines) implements Split {
    @Override
    public int lane() {
        return 0;
    }
}
