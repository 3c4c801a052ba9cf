package io.freshet.runtime.definition;

import io.freshet.engine.type.Schema;
import io.freshet.sql.statement.ObjectKind;

/** A view that stores no rows. */
public record PlainView(Header header, String text, String timeZone, Schema columns) implements Definition.Expanded {
    @Override
    public ObjectKind kind() {
        return ObjectKind.VIEW;
    }

    @Override
    public Definition named(Header newHeader) {
        return new PlainView(newHeader, text, timeZone, columns);
    }
}
