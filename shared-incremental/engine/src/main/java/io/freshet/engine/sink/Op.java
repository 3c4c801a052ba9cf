package io.freshet.engine.sink;

/** What a change does to a row. */
public enum Op {
    INSERT("Insert"),
    DELETE("Delete"),
    /** The old version of an updated row. */
    UPDATE_DELETE("UpdateDelete"),
    /** The new version of an updated row. */
    UPDATE_INSERT("UpdateInsert");

    private final String label;

    Op(String label) {
        this.label = label;
    }

    /** The name that users see. */
    public String label() {
        return label;
    }

    /** Whether the row is there after the change. */
    public boolean adds() {
        return this == INSERT || this == UPDATE_INSERT;
    }
}
