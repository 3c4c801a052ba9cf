package io.freshet.engine.expand;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.io.Serializable;
import java.util.List;

/**
 * One function of a {@link SetReturning}.
 *
 * @param type that of its first argument
 */
public record SetFunction(Form form, Type type) implements Serializable {
    /** What a function takes and gives. A NULL argument gives no rows. */
    public enum Form {
        /** Takes an array, and gives one column: its elements. */
        ELEMENTS,
        /** Takes a map or an array of structs, and gives a column for each member: for a map, key and value. */
        MEMBERS,
        /**
         * Takes a start, an inclusive stop and a step, and gives one column of the start's type. All three have one integer
         * type; or the first two are both TIMESTAMP or both TIMESTAMPTZ, and the step is an INTERVAL.
         */
        SERIES
    }

    public int argumentCount() {
        return form == Form.SERIES ? 3 : 1;
    }

    public List<Field> columns() {
        return switch (form) {
            case ELEMENTS -> List.of(new Field("unnest", type.element()));
            case MEMBERS -> type.element().fields();
            case SERIES -> List.of(new Field("generate_series", type));
        };
    }
}
