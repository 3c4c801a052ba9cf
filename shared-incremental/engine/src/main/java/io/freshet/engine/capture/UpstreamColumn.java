package io.freshet.engine.capture;

import io.freshet.engine.type.Type;
import java.io.Serializable;

/**
 * A column of a database's table.
 *
 * @param type the type that holds its values; VARCHAR, for their text, if no other does
 * @param nativeType its type as the database spells it, for messages
 * @param filled whether adding it may have given the existing rows a value, as a default does
 * @param identity what a rename keeps, and no other column of its table ever has; empty if that is not known
 */
public record UpstreamColumn(String name, Type type, String nativeType, boolean filled, String identity)
        implements Serializable {
    public UpstreamColumn(String name, Type type, String nativeType, boolean filled) {
        this(name, type, nativeType, filled, "");
    }

    /** Whether the two are known to be different columns, whatever their names. */
    public boolean isOtherThan(UpstreamColumn other) {
        return !identity.isEmpty() && !other.identity.isEmpty() && !identity.equals(other.identity);
    }

    public UpstreamColumn asFilled() {
        return new UpstreamColumn(name, type, nativeType, true, identity);
    }
}
