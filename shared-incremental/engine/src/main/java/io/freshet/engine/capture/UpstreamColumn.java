package io.freshet.engine.capture;

import io.freshet.engine.type.Type;
import java.io.Serializable;

/**
 * A column of a database's table.
 *
 * @param type the type that holds its values; VARCHAR, for their text, if no other does
 * @param nativeType its type as the database spells it, for messages
 * @param filled whether adding it may have given the existing rows a value, as a default does
 */
public record UpstreamColumn(String name, Type type, String nativeType, boolean filled) implements Serializable {}
