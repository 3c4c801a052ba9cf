package io.freshet.sql.syntax;

import io.freshet.engine.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * A type as a cast spells it.
 *
 * @param size a VARCHAR's length or a time's digits, if it is given
 */
public record WrittenType(Type type, @Nullable Integer size) {}
