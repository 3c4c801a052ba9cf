package io.freshet.runtime.definition;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import io.freshet.sql.statement.ObjectKind;
import java.util.List;

/** A function whose body is SQL. */
public record SqlFunction(Header header, String text, String timeZone, List<Field> parameters, Type result)
        implements Definition.Expanded {
    @Override
    public ObjectKind kind() {
        return ObjectKind.FUNCTION;
    }

    @Override
    public Definition named(Header newHeader) {
        return new SqlFunction(newHeader, text, timeZone, parameters, result);
    }
}
