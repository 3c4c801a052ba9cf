package io.freshet.sql;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.util.List;

/**
 * A SQL function, which the binder expands wherever it is called.
 *
 * @param body an expression, or a query of one column whose first row is the result. It names a parameter by its name or
 *     as {@code $1}.
 * @param parameters a parameter without a name has an empty one
 */
public record StoredFunction(StoredText body, List<Field> parameters, Type result) {}
