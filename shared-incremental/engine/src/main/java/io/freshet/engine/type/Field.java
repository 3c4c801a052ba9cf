package io.freshet.engine.type;

import java.io.Serializable;

/** A named column of a relation, or member of a struct. */
public record Field(String name, Type type) implements Serializable {
    private static final String DROPPED = "$dropped";

    /** What keeps the place of this column, once it is dropped from a relation whose state still has it. */
    public Field droppedAt(int position) {
        return new Field(DROPPED + position, type);
    }

    /** Whether this only keeps the place of a dropped column. */
    public boolean isDropped() {
        return name.startsWith(DROPPED);
    }
}
