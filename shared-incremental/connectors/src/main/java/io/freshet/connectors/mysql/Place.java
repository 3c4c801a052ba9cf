package io.freshet.connectors.mysql;

import java.util.Comparator;

/** A place in the binary log. Its files are numbered in the order in which they are written. */
record Place(String file, long offset) implements Comparable<Place> {
    private static final Comparator<Place> ORDER = Comparator.<Place>comparingInt(place -> place.file.length())
            .thenComparing(Place::file)
            .thenComparingLong(Place::offset);

    @Override
    public int compareTo(Place other) {
        return ORDER.compare(this, other);
    }

    /**
     * The place after an event, whose header has only the low 32 bits of its end. One that lies in no file, or earlier in
     * this one, moves nothing.
     */
    Place after(long end) {
        int length = (int) (end - offset);
        return length > 0 && end != 0 ? new Place(file, offset + length) : this;
    }

    /** A replica can name only 32 bits of an offset, though a large transaction makes its file longer. */
    boolean isResumable() {
        return offset >>> Integer.SIZE == 0;
    }

    boolean isBefore(Place other) {
        return compareTo(other) < 0;
    }

    @Override
    public String toString() {
        return file + ":" + offset;
    }
}
