package io.freshet.engine.type;

import java.io.Serializable;

/** A named column of a relation, or member of a struct. */
public record Field(String name, Type type) implements Serializable {}
