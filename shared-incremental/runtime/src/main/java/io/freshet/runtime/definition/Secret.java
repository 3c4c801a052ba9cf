package io.freshet.runtime.definition;

import io.freshet.sql.statement.ObjectKind;

/**
 * A password with a name. The definitions that use it hold copies of its value, which change with it.
 *
 * @param value sealed
 */
public record Secret(Header header, String value) implements Definition {
    @Override
    public Definition named(Header newHeader) {
        return new Secret(newHeader, value);
    }

    @Override
    public ObjectKind kind() {
        return ObjectKind.SECRET;
    }
}
