package io.freshet.engine.plan;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.freshet.engine.type.Type;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A scalar expression whose functions are resolved and whose casts are explicit. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "expression")
public sealed interface Expression extends Serializable {
    Type type();

    /** A column of the input. */
    record ColumnRef(int index, Type type) implements Expression {}

    /** A constant in PostgreSQL's text form, or NULL. */
    record Literal(@Nullable String text, Type type) implements Expression {}

    /** A function, an operator, or a special form such as a cast or CASE, by its name in the engine. */
    record Call(String function, List<Expression> arguments, Type type) implements Expression {
        public Call {
            arguments = List.copyOf(arguments);
        }
    }
}
