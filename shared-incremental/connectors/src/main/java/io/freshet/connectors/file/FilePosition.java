package io.freshet.connectors.file;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Json;
import java.io.Serializable;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** How far each file has been read, by its name in the {@link FileSet}. */
record FilePosition(int version, SortedMap<String, Mark> files) {
    private static final int VERSION = 1;

    FilePosition(Map<String, Mark> files) {
        this(VERSION, new TreeMap<>(files));
    }

    static FilePosition parse(String text) {
        FilePosition position = Json.read(text, FilePosition.class);
        if (position.version != VERSION) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED, "file positions of version " + position.version + " need a newer Freshet");
        }
        return position;
    }

    Mark mark(String name) {
        return files.getOrDefault(name, Mark.START);
    }

    String text() {
        return Json.write(this);
    }

    /**
     * A place between two lines.
     *
     * @param checksum of some bytes before the place, by which a replaced file is known
     * @param known how long the file has been seen to be, by which the loss of unread lines is known
     */
    record Mark(long offset, long checksum, long known) implements Serializable {
        static final Mark START = new Mark(0, 0, 0);
    }
}
