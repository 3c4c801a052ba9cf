package io.freshet.runtime;

import io.freshet.engine.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * The value of a parameter such as {@code $1}.
 *
 * @param type absent if it takes the type that its place needs, as a quoted literal does
 * @param text in PostgreSQL's text form; absent for NULL
 */
public record Parameter(@Nullable Type type, @Nullable String text) {}
