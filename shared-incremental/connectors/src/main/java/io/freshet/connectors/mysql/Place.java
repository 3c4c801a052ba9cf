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

    boolean isBefore(Place other) {
        return compareTo(other) < 0;
    }

    @Override
    public String toString() {
        return file + ":" + offset;
    }
}
